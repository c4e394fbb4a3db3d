"""What the earlier releases offered keeps working, and what they stored keeps opening."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import builds
from tests.support.machine import COMMANDS, Machine, bare_remote, everything_in, line, note, snapshot, write
from tests.support.workplace import Agent, Workplace


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    return {
        revision: builds.release(revision, folder)
        for revision in (builds.FIRST_RELEASE, builds.SECOND_RELEASE)
    }


@pytest.fixture(scope="session", params=[builds.FIRST_RELEASE, builds.SECOND_RELEASE])
def release(releases, request):
    return releases[request.param]


@pytest.fixture(scope="session")
def interfaces(release, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("interface"), "alpha")
    describe = Path(builds.__file__).with_name("interface.py")
    old = machine.run(release / "python", "-I", describe).stdout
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
        return {path} | {
            field
            for key, item in value.items()
            for field in fields(item, f"{path}.{key.strip('0123456789')}")
        }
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


def test_every_json_field_is_still_reported(release, machines, tmp_path):
    found = []
    for name, commands in (("old", release), ("new", COMMANDS)):
        machine = machines(name).using(commands)
        stock(machine, bare_remote(machine, tmp_path / f"{name}.git")).prompt("zebra")
        machine.write("unlisted.md", "---\nmodified: 2001-01-01\n---\nOld, and in no index.\n")
        found.append(
            {f"{c}: {field}" for c in REPORTING for field in fields(machine.json(*c.split(), check=False))}
        )
    assert found[0] - found[1] == set()


def test_an_upgrade_finds_everything_and_shares_a_remote_with_the_old_release(release, machines, remote):
    upgraded = stock(machines("upgraded").using(release), remote)
    old = machines("old").using(release).install("--remote", remote)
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


@pytest.mark.parametrize("runs_install", [True, False])
def test_after_an_upgrade_what_went_to_the_remote_keeps_going(release, machines, remote, runs_install):
    upgraded = machines("upgraded").using(release).install("--remote", remote)
    shop = upgraded.project()
    upgraded.acc("remember", "Old fact.", "--domain", "shop")
    upgraded.acc("sync")
    old = machines("old").using(release).install("--remote", remote)

    upgraded.using(COMMANDS).acc("install" if runs_install else "sync")
    for project, fact in (
        (shop, "SHOP-1"),
        (upgraded.project("lib", "git@example.invalid:other/lib.git"), "LIB-1"),
    ):
        upgraded.acc("remember", fact, cwd=project, env={"CLAUDECODE": "1"})
    old.learn("from-old")
    for machine in (upgraded, old, upgraded):
        machine.acc("sync", "--strict")
    assert snapshot(old.store) == snapshot(upgraded.store)
    assert "shop/shop-1.md" in snapshot(old.store)
    assert "LIB-1" not in everything_in(old, remote)


def test_what_the_second_release_holds_stays_held(releases, machines, tmp_path):
    machine = machines("upgraded").using(releases[builds.SECOND_RELEASE])
    office = Workplace(machine, tmp_path)
    machine.learn("habits", "MINE habit.", type="feedback")
    office.sync()
    worker = Agent(machine, office.shop, "w1").begin()
    machine.append("habits.md", "JOB edit\n")
    worker.report("Edit", file_path=str(machine.store / "habits.md"), old_string="", new_string="JOB edit")
    machine.learn("job-script", "JOB by a script")
    worker.stop()
    machine.learn("mine-later", "MINE later")
    machine.acc("sync")
    Agent(machine, office.shop, "w2").begin()
    machine.write("job-unseen.md", note("job-unseen", "JOB that no sync has seen"))
    machine.append("MEMORY.md", line("job-unseen"))
    shutil.rmtree(machine.home / ".claude/projects")

    machine.using(COMMANDS).acc("install")
    machine.learn("mine-after", "MINE after")
    office.assert_apart(personal=["MINE later", "about mine-after"])
    assert office.held() == ["habits.md", "job-script.md", "job-unseen.md"]
    machine.acc("release", "--all", "--store", "work")
    office.assert_apart(work=["JOB edit", "JOB by a script", "JOB that no sync"])


def test_an_earlier_release_follows_a_purge(release, machines, remote):
    old = machines("old").using(release).install("--remote", remote)
    old.acc("remember", "PURGED", "--name", "slip")
    old.acc("remember", "Kept.")
    old.acc("sync")
    machines("new").install("--remote", remote).acc("forget", "slip", "--purge", "--yes")
    old.learn("own")
    old.acc("sync")
    assert "PURGED" not in old.git("log", "--all", "--patch", cwd=remote) + str(snapshot(old.store))
    assert "own.md" in old.git("ls-tree", "main", cwd=remote)
