"""With Claude Code's default permissions, which refuse whatever would need a prompt in a headless run."""

import pytest

from tests.support import clients
from tests.support.clients import call
from tests.support.machine import guarded, note, write

pytestmark = clients.needs_clients
DEFAULT = ("--permission-mode", "default")


def visit(user, folders):
    """Read a note and save one in each folder. Returns whether each of these worked."""
    steps = []
    for number, folder in enumerate(folders):
        write(folder / "pointed.md", note("pointed", f"POINTED-{number}", recall="triggers"))
        steps += [
            call("Read", file_path=folder / "pointed.md"),
            call(
                "Write", file_path=folder / "new.md", content=note("new", f"NEW-{number}", type="reference")
            ),
        ]
    sent = clients.claude(user, "hello", steps, *DEFAULT).sent()
    return [
        (f"POINTED-{number}" in sent, (folder / "new.md").exists()) for number, folder in enumerate(folders)
    ]


@pytest.mark.parametrize(
    "setting", ["plain", "worktree", pytest.param("sandbox", marks=clients.needs_sandbox)]
)
def test_every_store_that_applies_is_open_and_no_other(user, setting):
    stores = user.home / ".local/share/acc-hooks/stores"
    user.acc("store", "add", "team")
    user.acc("store", "add", "work", "--repos", "acme/*")
    user.acc("store", "add", "client", "--repos", "client/*")
    if setting == "worktree":
        user.git("commit", "--allow-empty", "-m", "start", cwd=user.cwd)
        user.git("worktree", "add", "../feature", cwd=user.cwd)
        user.cwd = user.cwd.parent / "feature"
    if setting == "sandbox":
        user.change_settings(sandbox={"enabled": True, "enableWeakerNestedSandbox": True})
    assert visit(user, [stores / "work", stores / "client"]) == [(True, True), (False, False)]
    assert visit(user, [stores / "team", user.store])[0][0]


def test_a_store_behind_a_symlink_and_the_plans_are_open(fresh):
    (fresh.home / "disk").mkdir()
    (fresh.home / "link").symlink_to(fresh.home / "disk")
    fresh.store = fresh.home / "link/memory"
    fresh.install().project()
    assert fresh.settings["autoMemoryDirectory"] == "~/disk/memory"
    assert fresh.json("install", "--store", fresh.store)["result"]["changes"] == []
    fresh.acc("plan", "init", "--dir", fresh.home / "plans")
    assert visit(fresh, [fresh.home / "disk/memory", fresh.home / "plans"]) == [(True, True)] * 2


def test_warn_holds_both_calls_of_one_reply(user):
    guarded(user, "warn", commands="touch")
    user.change_settings(permissions={"allow": ["Bash(touch:*)"]})
    both = {"calls": [["Bash", {"command": f"touch {name}"}] for name in ("test", "production")]}
    clients.claude(user, "hello", [both, call("Bash", command="touch later")], *DEFAULT)
    assert [(user.cwd / name).exists() for name in ("test", "production", "later")] == [False, False, True]
