import pytest

from tests.support.simulation import Simulation


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nothing_is_lost_and_all_converge(tmp_path, seed):
    assert Simulation(tmp_path, seed, 3).run(120) == {}


def test_the_model_notices_a_loss(tmp_path):
    simulation = Simulation(tmp_path, 1, 2)
    simulation.machines[0].edit("n1.md", "fact-1", "gone")
    assert simulation.run(0) == {"lost facts": ["fact-1"]}
