"""One bad file costs that file, a damaged repo heals, and a failure is called what it is."""

import errno
import os
import random
import subprocess
import time
from unittest import mock

import psutil
import pytest

from acc_hooks.sync.repair import git_locks
from acc_hooks.system import files
from tests.support.git_server import GitServer
from tests.support.machine import (
    bare_remote,
    codes_of,
    converge,
    note,
    script,
    snapshot,
    wait_until,
    write,
)


def push_unwritable(machine, path):
    """As a machine would whose file system allows the name."""
    blob = machine.git("hash-object", "-w", "--stdin", stdin="From afar.\n")
    machine.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    machine.git("commit", "-qm", "by hand")
    machine.git("push", "-q")


@pytest.mark.parametrize("obstacle", ["long name", "linked folder"])
def test_an_arrival_that_cannot_be_written_waits_and_is_not_deleted_for_others(pair, remote, obstacle):
    a, b = pair
    path = "記" * 90 + ".md" if obstacle == "long name" else "sub/x.md"
    if obstacle == "linked folder":
        (b.store / "sub").symlink_to(write(b.home / "outside/keep.md", "Mine.\n").parent)
    push_unwritable(a, path)
    for name in ("four", "five"):
        b.learn(name)
        outcome = b.sync()
        assert (outcome.status, "blocked" in codes_of(outcome)) == ("synced", True)
    assert path[:20] in b.acc("status").stdout
    b.git("commit", "-qam", "by hand", check=False)
    b.sync()
    assert {path, "five.md"} <= set(b.git("ls-tree", "-rz", "--name-only", "main", cwd=remote).split("\0"))


def test_a_read_only_folder_catches_up_once_it_is_writable(pair):
    a, b = pair
    for name in ("edited", "deleted"):
        a.write(f"sub/{name}.md", f"First of {name}.\n\nLast.\n")
    converge(a, b)
    a.edit("sub/edited.md", "First", "FIRST")
    a.write("sub/new.md", "New.\n")
    (a.store / "sub/deleted.md").unlink()
    a.sync()

    def refusing(function):
        def call(*args):
            if any("/memory/sub/" in str(arg) for arg in args):
                raise PermissionError(errno.EACCES, "Permission denied")
            return function(*args)

        return call

    # Root may write anywhere, so the refusals are injected.
    with (
        mock.patch.object(files, "exchange", refusing(files.exchange)),
        mock.patch.object(files, "place", refusing(files.place)),
        mock.patch.object(os, "rename", refusing(os.rename)),
    ):
        b.learn("four")
        assert codes_of(b.sync()) == ["blocked"]
        b.edit("sub/edited.md", "Last", "LAST")
        b.sync()
    assert a.sync().pulled == ["MEMORY.md", "four.md"]
    final = converge(b, a)
    assert {path: source for path, source in final.items() if path.startswith("sub/")} == {
        "sub/edited.md": "FIRST of edited.\n\nLAST.\n",
        "sub/new.md": "New.\n",
    }
    assert b.sync().ok


def object_file(machine, name):
    object_id = machine.git("rev-parse", name)
    return machine.store / ".git/objects" / object_id[:2] / object_id[2:]


def branch_file(machine):
    if (machine.store / ".git/reftable").exists():
        machine.git("refs", "migrate", "--ref-format=files")
    return machine.store / ".git/refs/heads/main"


DAMAGE = {
    "newest commit": lambda user: object_file(user, "HEAD"),
    "newest tree": lambda user: object_file(user, "HEAD^{tree}"),
    "newest blob": lambda user: object_file(user, "HEAD:offline.md"),
    "pushed commit": lambda user: object_file(user, "origin/main"),
    "pushed blob": lambda user: object_file(user, "origin/main:MEMORY.md"),
    "pack": lambda user: (user.git("repack", "-adq"), next(user.store.glob(".git/objects/pack/*.pack")))[1],
    "branch": branch_file,
    "HEAD": lambda user: user.store / ".git/HEAD",
    "config": lambda user: user.store / ".git/config",
    "index": lambda user: user.store / ".git/index",
}


@pytest.mark.parametrize("part", DAMAGE)
@pytest.mark.parametrize("content", [b"", b"\0" * 64], ids=["emptied", "zeroed"])
def test_a_damaged_repo_heals_from_the_files_and_the_remote(pair, part, content):
    a, b = pair
    b.edit("one.md", "First part", "FIRST part")
    b.acc("forget", "two")
    b.sync()
    a.learn("offline")
    a.sync(network=False)
    file = DAMAGE[part](a)
    file.unlink(missing_ok=True)
    write(file, content)
    a.learn("after")
    assert "Remote: none" not in a.acc("status").stdout
    final = converge(a, b)
    assert final.keys() == {"MEMORY.md", "one.md", "three.md", "offline.md", "after.md"}
    assert "acc:conflict" not in "".join(final.values())
    assert a.git("fsck", "--no-dangling") == ""


@pytest.mark.parametrize(("part", "commits"), [("index", 3), ("newest commit", 1)])
def test_a_store_without_a_remote_keeps_its_history_if_that_is_sound(fresh, part, commits):
    fresh.adopt()
    for name in ("one", "two"):
        fresh.learn(name)
        fresh.sync()
    file = DAMAGE[part](fresh)
    file.unlink()  # git makes an object read-only
    write(file, b"\0" * 64)
    fresh.learn("three")
    assert codes_of(fresh.sync()) == ["repaired"]
    assert len(fresh.git("log", "--oneline").splitlines()) == commits
    assert fresh.git("ls-files").split() == ["MEMORY.md", "one.md", "three.md", "two.md"]


def test_a_note_that_the_same_power_cut_emptied_comes_back_from_the_remote(pair):
    a, b = pair
    before = converge(a, b)
    DAMAGE["newest commit"](a).unlink()
    a.write("one.md", b"\0" * 64)
    assert converge(a, b) == before


def test_a_lone_marker_and_odd_folder_names_hold_nothing_back(pair):
    a, b = pair
    a.write("prompt.md", f"The branch line reads:\n{'>' * 7} feature\n")
    a.write("#inbox/idea.md", "An idea.\n")
    a.write("old.bak/kept.md", "Kept.\n")
    a.write(".trash/gone.md", "Gone.\n")
    assert a.sync().left_out == [".trash/gone.md"]
    assert b.sync().pulled == ["#inbox/idea.md", "old.bak/kept.md", "prompt.md"]


@pytest.mark.parametrize(("lock", "age"), [("index.lock", -86400), ("reftable/tables.list.lock", 3600)])
def test_an_ownerless_lock_of_any_date_is_cleared(pair, lock, age):
    a, _ = pair
    file = write(a.store / ".git" / lock, "")
    os.utime(file, (time.time() - age,) * 2)
    a.learn("four")
    assert a.sync().pushed == 1
    assert not file.exists()


def test_a_git_that_ended_and_was_never_reaped_holds_no_lock(pair):
    a, _ = pair
    file = write(a.store / ".git/index.lock", "")
    os.utime(file, (time.time() - 3600,) * 2)
    a.learn("four")
    with subprocess.Popen(["git", "--version"], cwd=a.store, env=a.env, stdout=subprocess.DEVNULL) as ended:
        os.waitid(os.P_PID, ended.pid, os.WEXITED | os.WNOWAIT)
        assert a.sync().pushed == 1
        assert psutil.Process(ended.pid).status() == psutil.STATUS_ZOMBIE
    assert not file.exists()


@pytest.mark.parametrize("owner", ["running", "unknown"])
def test_an_old_lock_stays_unless_its_owner_is_known_to_be_gone(pair, owner):
    a, _ = pair
    file = write(a.store / ".git/index.lock", "")
    os.utime(file, (time.time() - 3600,) * 2)
    listing = psutil.process_iter if owner == "running" else mock.Mock(side_effect=FileNotFoundError)
    folder = a.store if owner == "running" else a.home
    with (
        subprocess.Popen(["git", "hash-object", "--stdin"], cwd=folder, env=a.env, stdin=subprocess.PIPE),
        mock.patch.object(psutil, "process_iter", listing),
        mock.patch.object(git_locks, "_WAIT_SECONDS", 0),
    ):
        assert a.sync().status == "git-busy"
    assert file.exists()


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("ssh: Could not resolve hostname nowhere.invalid: Name or service not known", "offline"),
        ("ssh: connect to host nowhere.invalid port 22: Network is unreachable", "offline"),
        ("remote: Your SSH key has expired.", "credentials"),
        ("ERROR: The key you are authenticating with has been marked as read only.", "credentials"),
        ("remote: Your account is suspended. Connection refused by policy.", "remote"),
        ("Something that nobody has seen before", "remote"),
    ],
)
def test_a_failure_is_offline_only_when_it_is_known_to_be(pair, remote, said, status):
    a, _ = pair
    ssh = script(a.home / "ssh", 'for last; do :; done; exec sh -c "git ${last#git-}"')
    a.git("config", "core.sshCommand", ssh)
    a.git("remote", "set-url", "origin", f"git@nowhere.invalid:{remote}")
    assert a.sync().ok
    script(ssh, f"echo '{said}' >&2; exit 255")
    outcome = a.sync()
    assert outcome.status == status
    assert codes_of(outcome) == ([] if status == "offline" else [status])
    assert said.removeprefix("remote: ") in outcome.failure


def test_a_shallow_store_is_deepened(pair, remote):
    a, b = pair
    a.git("remote", "set-url", "origin", f"file://{remote}")
    for name in ("four", "five"):
        b.learn(name)
        b.sync()
    a.git("fetch", "--depth=1")
    a.learn("six")
    assert a.sync().ok
    assert {"five.md", "six.md"} <= converge(a, b).keys()


def test_a_shallow_store_fills_a_new_remote(pair, remote, machines, tmp_path):
    pair[0].learn("four")
    pair[0].sync()
    c = machines("gamma")
    c.git("clone", "-q", "--depth=1", f"file://{remote}", c.store, cwd=c.home)
    c.git("remote", "set-url", "origin", other := bare_remote(c, tmp_path / "other.git"))
    assert c.sync().ok
    assert "four.md" in c.git("ls-tree", "main", cwd=other)


@pytest.mark.parametrize(("ours", "theirs"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_a_store_takes_on_its_remotes_hash(machines, tmp_path, ours, theirs):
    both = machines("alpha"), machines("beta")
    remote = tmp_path / "hashed.git"
    both[0].git("init", "-q", "--bare", "-b", "main", f"--object-format={theirs}", remote, cwd=tmp_path)
    for machine in both:  # the first meets an empty remote, the second a filled one
        machine.git("init", "-q", "-b", "main", f"--object-format={ours}", machine.store, cwd=tmp_path)
        hook = script(machine.store / ".git/hooks/pre-push", "true")
        for number in (1, 2):
            machine.learn(f"{machine.name}{number}")
            machine.sync()
        machine.git("remote", "add", "origin", remote)
        assert codes_of(machine.sync()) == ["converted"]
        assert hook.exists()
    assert len(converge(*both)) == 5
    (aside,) = both[0].store.glob(".git/acc/damaged/*")
    assert len(both[0].git("--git-dir", aside, "log", "--oneline").splitlines()) == 2


def test_on_a_slow_link_notes_go_first_and_the_background_carries_the_attachment(pair, remote):
    a, b = pair
    with GitServer(remote, a.env) as server:
        for machine in pair:
            server.give_login(machine.home)
            machine.git("remote", "set-url", "origin", server.url)
            machine.acc("config", "set", "sync.timeout_seconds", "4")
        server.bytes_a_second = 200_000
        a.write("shot.png", random.Random(1).randbytes(1_500_000))
        for name in ("four", "five"):
            a.learn(name)
            assert a.sync().status == "slow"
            assert f"{name}.md" in a.git("ls-tree", "main", cwd=remote)
        assert a.sync(background=True).ok
        assert b.sync(background=True).ok
    assert snapshot(b.store) == snapshot(a.store)


@pytest.fixture
def slow(pair, remote):
    """The first machine, installed, with a remote that takes a second to answer."""
    a, _ = pair
    with GitServer(remote, a.env) as server:
        a.git("remote", "set-url", "origin", server.url)
        a.install()
        server.delay = 1
        yield a, server


def test_a_sessions_end_waits_for_its_push(slow, remote):
    a, _ = slow
    a.acc("config", "set", "sync.exit_wait_seconds", "50")
    a.learn("last")
    a.hook("Stop")
    a.hook("SessionEnd", reason="other")
    assert "last.md" in a.git("ls-tree", "main", cwd=remote)


@pytest.mark.parametrize(
    "why", ["nothing to push", "clear", "the wait is 0", "just failed", "the host's limit"]
)
def test_a_sessions_end_returns_while_the_remote_hangs(slow, why):
    a, server = slow
    a.acc("config", "set", "sync.exit_wait_seconds", "0" if why == "the wait is 0" else "50")
    a.acc("config", "set", "sync.fetch_minutes", "0")
    if why == "just failed":
        server.mood = "401"
        a.sync()
    server.mood = "hang"
    if why != "nothing to push":
        a.write("last.md", note("last"))
    env = {"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS": "1000"} if why == "the host's limit" else None
    a.hook("SessionEnd", reason="clear" if why == "clear" else "other", env=env)
    wait_until(a.workers, 5)  # a hook that had waited would have outlasted its worker


def test_an_upgrade_gives_the_end_of_a_session_time_to_wait(user):
    settings = user.settings
    settings["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 5
    user.change_settings(**settings)
    user.install()
    assert user.settings["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == 60
