import os
from unittest import mock

import hypothesis
import pytest

from tests.support.builds import NO_HISTORY
from tests.support.machine import COVERAGE, Machine, bare_remote, converge, line, note
from tests.support.workplace import Workplace

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=400
)
hypothesis.settings.register_profile("long", database=None, deadline=None, max_examples=8000)
hypothesis.settings.load_profile("seeded")

IN_CI = bool(os.environ.get("CI"))
COVERAGE_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("COVERAGE_")}
MEASURED_TESTS = ("graph", "import", "install", "local", "personal", "plans", "recall")
# What pip needs to reach its index, for the tests that install us. Nothing else of the environment is kept.
INDEX_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(
        ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    )
}


@pytest.fixture
def measured_subprocesses(request):
    """Measuring doubles a process's time. So only some tests' commands are measured, and no hook is."""
    is_measured = request.path.stem.removeprefix("test_") in MEASURED_TESTS
    with mock.patch.dict(COVERAGE, COVERAGE_SETTINGS if is_measured else {}):
        yield


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch, measured_subprocesses):
    """No test sees the real HOME or environment, so none can reach a real store or real settings."""
    machine = Machine(tmp_path, "test-process")
    monkeypatch.chdir(machine.home)
    with mock.patch.dict(os.environ, machine.env, clear=True):
        yield machine


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if IN_CI and report.skipped and NO_HISTORY not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture
def machines(tmp_path):
    """Makes machines by name. Afterwards their workers have ended, and none has logged a bug."""
    made = []

    def make(name):
        made.append(Machine(tmp_path, name))
        return made[-1]

    yield make
    for machine in made:
        if machine.workers():
            machine.settle()
        assert "bug in acc-hooks" not in machine.log, machine.log


@pytest.fixture
def fresh(machines):
    """A machine with nothing installed."""
    return machines("alpha")


@pytest.fixture
def user(fresh):
    """A machine with acc-hooks installed, working in the project acme/shop."""
    fresh.install().project()
    return fresh


@pytest.fixture
def remote(tmp_path, scratch_home):
    return bare_remote(scratch_home, tmp_path / "remote.git")


@pytest.fixture
def pair(machines, remote):
    """Two machines in step, with the notes one, two and three."""
    a = machines("alpha").adopt(remote)
    names = ("one", "two", "three")
    a.write("MEMORY.md", "# Memory\n\nRead this first.\n\n## Facts\n\n" + "".join(map(line, names)))
    for name in names:
        a.write(
            f"{name}.md", note(name, f"First part of {name}.\n\nMiddle of {name}.\n\nLast part of {name}.")
        )
    converge(a)
    b = machines("beta").adopt(remote)
    b.sync()
    return a, b


@pytest.fixture
def office(fresh, tmp_path):
    """A machine with a personal store, and a work store that claims acme/*."""
    return Workplace(fresh, tmp_path)


@pytest.fixture
def freelancer(fresh, tmp_path):
    """The same before any claim."""
    return Workplace(fresh, tmp_path, claim=False)
