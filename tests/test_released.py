"""What the first release offered keeps working, and what it stored keeps opening."""

import json
from pathlib import Path

import pytest

from tests.support import builds
from tests.support.machine import COMMANDS, Machine, bare_remote, snapshot, write


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    return builds.release(builds.FIRST_RELEASE, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def interfaces(first_release, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("interface"), "alpha")
    describe = Path(builds.__file__).with_name("interface.py")
    old = machine.run(first_release / "python", "-I", describe).stdout
    new = machine.run(COMMANDS / "python", "-I", describe).stdout
    return json.loads(old), json.loads(new)


@pytest.mark.parametrize("part", ["commands", "settings", "codes"])
def test_every_command_flag_setting_and_code_is_still_there(interfaces, part):
    old, new = interfaces
    assert len(old[part]) > 10
    assert set(old[part]) - set(new[part]) == set()


def stock(machine, remote):
    """All four stores and a setting, made with the machine's own release."""
    machine.install("--remote", remote).project(files=["cart/total.py", "cart/AGENTS.md", "tax/rate.py"])
    machine.acc("config", "set", "recall.call_chars", "5000")
    machine.acc("remember", "PERSONAL zebra exports run nightly.", "--name", "zebra", "--keywords", "zebra")
    machine.acc("node", "init")
    machine.acc("node", "add", "GRAPH totals are cents", "--path", "cart/total.py")
    machine.acc("memory", "add", "cart", "LOCAL lesson")
    machine.acc("plan", "init")
    machine.acc("plan", "new", "PAY-1", "--summary", "PLAN refunds")
    machine.acc("sync")
    return machine


def fields(value, path=""):
    """The path to each field of a JSON value."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, f"{path}[]")}
    if isinstance(value, dict):
        return {path} | {field for key, item in value.items() for field in fields(item, f"{path}.{key}")}
    return {path}


REPORTING = [
    "install --dry-run", "uninstall --dry-run", "import --dry-run", "config", "config get sync.sign",
    "config set sync.sign false", "doctor", "remember Quokkas-hop", "sync --dry-run", "sync", "status", "log",
    "route zebra", "search zebra", "list", "show zebra", "view", "tidy", "stale", "verify zebra", "forget zebra",
    "restore zebra", "node init", "node list", "node show cart", "node add Rounded --node cart", "node recompact",
    "init", "build", "memory show cart", "memory add cart More", "context cart --include memory",
    "inspect cart --with-memory", "memory clear cart --force", "plan init", "plan new PAY-2", "plan list",
    "plan show PAY-1", "plan set PAY-1 status=done", "check", "show nothing",
]  # fmt: skip


def test_every_json_field_is_still_reported(first_release, machines, tmp_path):
    found = []
    for name, commands in (("old", first_release), ("new", COMMANDS)):
        machine = machines(name).using(commands)
        stock(machine, bare_remote(machine, tmp_path / f"{name}.git")).prompt("zebra")
        machine.write("unlisted.md", "---\nmodified: 2001-01-01\n---\nOld, and in no index.\n")
        found.append(
            {f"{c}: {field}" for c in REPORTING for field in fields(machine.json(*c.split(), check=False))}
        )
    assert found[0] - found[1] == set()


def test_an_upgrade_finds_everything_and_shares_a_remote_with_the_old_release(
    first_release, machines, remote
):
    upgraded = stock(machines("upgraded").using(first_release), remote)
    old = machines("old").using(first_release).install("--remote", remote)
    away = remote.rename(remote.with_name("away"))
    upgraded.learn("unpushed")
    upgraded.acc("sync")
    away.rename(remote)
    upgraded.learn("uncommitted")
    written_by_the_release = {event: upgraded.hook_command(event) for event in upgraded.settings["hooks"]}
    before = snapshot(upgraded.store), snapshot(upgraded.cwd)

    upgraded.using(COMMANDS).acc("install")
    assert (snapshot(upgraded.store), snapshot(upgraded.cwd)) == before
    assert {event: upgraded.hook_command(event) for event in written_by_the_release} == written_by_the_release
    assert upgraded.acc("config", "get", "recall.call_chars").stdout == "5000\n"
    context = upgraded.prompt("zebra and PAY-1") + upgraded.touch("cart/total.py")
    assert [mark for mark in ("PERSONAL", "GRAPH", "LOCAL", "PLAN") if mark not in context] == []

    old.learn("from-old")
    old.append("zebra.md", "Old says more.\n")
    write(upgraded.store / "zebra.md", upgraded.read("zebra.md").replace("nightly.\n", "hourly.\n"))
    for machine in (old, upgraded, old):
        machine.acc("sync", "--strict")
    assert snapshot(old.store) == snapshot(upgraded.store)
    assert snapshot(old.store).keys() == {
        "MEMORY.md",
        "zebra.md",
        "unpushed.md",
        "uncommitted.md",
        "from-old.md",
    }
    assert old.read("zebra.md").endswith("hourly.\nOld says more.\n")
