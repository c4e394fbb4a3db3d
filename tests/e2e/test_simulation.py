import pytest

from tests.support.claims_simulation import ClaimsSimulation
from tests.support.simulation import Simulation


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nothing_is_lost_and_all_converge(tmp_path, seed):
    assert Simulation(tmp_path, seed, 3).run(120) == {}


def test_the_model_notices_a_loss(tmp_path):
    simulation = Simulation(tmp_path, 1, 2)
    simulation.machines[0].edit("n1.md", "fact-1", "gone")
    assert simulation.run(0) == {"lost facts": ["fact-1"]}


@pytest.mark.parametrize("seed", [1, 2])
def test_each_remote_only_ever_gets_its_own_text(tmp_path, seed):
    simulation = ClaimsSimulation(tmp_path, seed, 2)
    assert simulation.run(70) == {}
    assert simulation.held == []


def test_the_model_notices_a_leak(tmp_path):
    simulation = ClaimsSimulation(tmp_path, 1, 1)
    simulation.offices[0].machine.acc("store", "remove", "work")
    simulation.offices[0].machine.acc("install", "--repos", "*")
    simulation.note(simulation.desks[0])
    assert "in the personal remote" in simulation.run(0)
