import copy
import os
import shutil
import subprocess
from unittest import mock

import hypothesis
import pytest

from tests.support.builds import NO_HISTORY
from tests.support.machine import Machine, bare_remote, converge, line, note
from tests.support.workplace import Workplace

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=400
)
hypothesis.settings.register_profile("long", database=None, deadline=None, max_examples=8000)
hypothesis.settings.load_profile("seeded")

WORKPLACES = {}  # as they were prepared
IN_CI = bool(os.environ.get("CI"))
# What pip needs to reach its index, for the tests that install us. Nothing else of the environment is kept.
INDEX_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(
        ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    )
}


def pytest_addoption(parser):
    parser.addoption(
        "--all", action="store_true", help="also run tests/e2e, with the real clients and a browser"
    )


def pytest_ignore_collect(collection_path, config):
    is_named = any("e2e" in argument for argument in config.args)
    return True if collection_path.name == "e2e" and not config.getoption("--all") and not is_named else None


@pytest.fixture
def tmp_path(tmp_path, tmp_path_factory):
    """Every test of one worker runs at the same path, so that a prepared home can be copied as it is."""
    folder = tmp_path.rename(tmp_path_factory.getbasetemp() / "test")
    yield folder
    folder.rename(tmp_path)


@pytest.fixture
def prepared(tmp_path, tmp_path_factory):
    """Build a scene in the test's folder the first time, and afterwards copy it there."""

    def provide(name, build, *parts):
        kept = tmp_path_factory.getbasetemp() / "prepared" / name
        if not kept.exists():
            build()
            kept.mkdir(parents=True)
            subprocess.run(["cp", "-a", *parts, kept], check=True)
            return
        for part in parts:
            shutil.rmtree(part, ignore_errors=True)
        subprocess.run(["cp", "-a", *kept.iterdir(), tmp_path], check=True)

    return provide


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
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
def user(fresh, prepared):
    """A machine with acc-hooks installed, working in the project acme/shop."""
    prepared("user", lambda: fresh.install().project(), fresh.home)
    fresh.cwd = fresh.home / "code/shop"
    return fresh


@pytest.fixture
def remote(tmp_path, scratch_home):
    return bare_remote(scratch_home, tmp_path / "remote.git")


@pytest.fixture
def pair(machines, remote, prepared):
    """Two machines in step, with the notes one, two and three."""
    a, b = machines("alpha"), machines("beta")

    def build():
        names = ("one", "two", "three")
        a.adopt(remote).write(
            "MEMORY.md", "# Memory\n\nRead this first.\n\n## Facts\n\n" + "".join(map(line, names))
        )
        for name in names:
            a.write(
                f"{name}.md",
                note(name, f"First part of {name}.\n\nMiddle of {name}.\n\nLast part of {name}."),
            )
        converge(a)
        b.adopt(remote).sync()

    prepared("pair", build, a.home, b.home, remote)
    return a, b


def _workplace(machine, folder, prepared, *, claim):
    name = f"workplace-{claim}"
    parts = (machine.home, folder / "personal.git", folder / "work.git")
    prepared(name, lambda: WORKPLACES.update({name: Workplace(machine, folder, claim=claim)}), *parts)
    workplace = copy.copy(WORKPLACES[name])
    workplace.machine = machine
    machine.cwd = workplace.blog
    return workplace


@pytest.fixture
def office(fresh, tmp_path, prepared):
    """A machine with a personal store, and a work store that claims acme/*."""
    return _workplace(fresh, tmp_path, prepared, claim=True)


@pytest.fixture
def freelancer(fresh, tmp_path, prepared):
    """The same before any claim."""
    return _workplace(fresh, tmp_path, prepared, claim=False)
