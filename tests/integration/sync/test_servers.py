"""Real servers that are slow, refuse a push, or answer with something else."""

import os
import random

import pytest

from tests.support.git_server import SSHD, GitServer, SshServer
from tests.support.machine import (
    codes_of,
    converge,
    everything_in,
    line,
    processes_mentioning,
    script,
    wait_until,
)

BANNER = "echo ' ----- RULE VIOLATIONS ----- '; " * 30


REFUSE_THE_WORD = f"""
while read old new ref; do
    if git log -p $old..$new | grep -q FORBIDDEN; then {BANNER} echo 'path: vendor.md:7'; exit 1; fi
done"""


@pytest.fixture
def over_http(pair, remote):
    with GitServer(remote, pair[0].env) as server:
        pair[0].git("remote", "set-url", "origin", server.url)
        assert pair[0].sync().ok
        yield server


@pytest.fixture
def over_ssh(pair, remote):
    if not os.path.exists(SSHD):
        pytest.skip("sshd is not installed")
    server = SshServer(remote, pair[0])
    try:
        pair[0].git("remote", "set-url", "origin", server.url)
        assert pair[0].sync().ok
        yield server
    finally:
        server.stop()


def test_ssh_carries_notes_both_ways(pair, over_ssh):
    for machine in pair:
        machine.learn(f"from-{machine.name}")
    assert {"from-alpha.md", "from-beta.md"} <= converge(*pair).keys()


def test_a_slow_sshd_is_waited_for_and_a_hanging_one_is_left(pair, over_ssh):
    a, _ = pair
    script(over_ssh.before, "sleep 1")
    a.learn("four")
    assert a.sync().pushed == 1
    script(over_ssh.before, "cat >/dev/null")
    a.acc("config", "set", "sync.timeout_seconds", "2")
    a.learn("five")
    assert (a.sync().status, a.sync().unpushed) == ("offline", 1)
    wait_until(lambda: not processes_mentioning(f"{a.home}/sshd/client"), 5)


@pytest.mark.parametrize(
    ("trouble", "status"),
    [("key", "credentials"), ("unknown host", "credentials"), ("down", "offline"), ("chatter", "remote")],
)
def test_trouble_with_ssh_is_called_what_it_is(pair, over_ssh, trouble, status):
    a, _ = pair
    {
        "key": lambda: over_ssh.keys.write_text(""),
        "unknown host": lambda: over_ssh.known_hosts.write_text(""),
        "down": over_ssh.stop,
        "chatter": lambda: script(over_ssh.before, "echo Welcome to the server"),
    }[trouble]()
    a.learn("four")
    outcome = a.sync()
    assert (outcome.status, outcome.unpushed) == (status, 1)


@pytest.mark.parametrize("transport", ["over_http", "over_ssh"])
def test_only_the_note_that_a_server_refuses_waits(pair, remote, request, transport):
    a, b = pair
    request.getfixturevalue(transport)
    hook = script(remote / "hooks/pre-receive", REFUSE_THE_WORD)
    for name in ("before", "vendor", "after", "last"):
        a.learn(name, "FORBIDDEN" if name == "vendor" else "")
        a.sync(network=False)
    outcome = a.sync()
    assert (outcome.status, codes_of(outcome), outcome.unpushed) == ("synced", ["refused"], 0)
    assert b.sync().pulled == ["MEMORY.md", "after.md", "before.md", "last.md"]
    assert "vendor" not in b.read()
    assert "path: vendor.md:7" in a.acc("status").stdout
    assert codes_of(a.sync()) == ["refused"]
    hook.unlink()
    assert line("vendor") in converge(a, b)["MEMORY.md"]


@pytest.mark.parametrize("later", ["note", "deletion"])
def test_a_refused_note_is_named_and_holds_up_nothing_that_comes_later(pair, remote, later):
    a, b = pair
    script(remote / "hooks/pre-receive", REFUSE_THE_WORD)
    a.learn("vendor", "FORBIDDEN")
    assert "the push of vendor.md" in a.sync().failure
    a.learn("later") if later == "note" else a.acc("forget", "two")
    assert not a.sync(background=True).failure
    assert b.sync().pulled == ["MEMORY.md", "later.md" if later == "note" else "two.md"]
    a.edit("vendor.md", "FORBIDDEN", "Allowed.")
    assert a.sync(background=True).ok
    assert "FORBIDDEN" not in everything_in(a, remote)


def test_an_index_that_is_refused_holds_up_no_note(pair, remote):
    a, b = pair
    script(remote / "hooks/pre-receive", REFUSE_THE_WORD)
    a.learn("four")
    a.append("MEMORY.md", "FORBIDDEN\n")
    assert [problem["path"] for problem in a.sync().problems] == ["MEMORY.md"]
    assert b.sync().pulled == ["four.md"]


def test_a_cap_on_requests_holds_only_a_file_that_is_too_large_by_itself(pair, over_http):
    a, b = pair
    over_http.most_bytes = 50_000
    for number, size in enumerate([20_000, 20_000, 90_000, 20_000, 20_000]):
        a.write(f"shot{number}.png", random.Random(number).randbytes(size))
    a.learn("four")
    (problem,) = a.sync().problems
    assert (problem["path"], "413" in problem["hint"]) == ("shot2.png", True)
    assert len(b.sync().pulled) == 6
    (a.store / "shot2.png").unlink()
    assert a.sync().ok


def test_a_pre_push_hook_that_refuses_one_note_holds_only_that(pair):
    a, b = pair
    script(a.store / ".git/hooks/pre-push", "read _ new _ old; ! git log -p $old..$new | grep FORBIDDEN")
    a.learn("vendor", "FORBIDDEN")
    a.learn("four")
    assert "pre-push hook" in a.sync().problems[0]["hint"]
    assert b.sync().pulled == ["MEMORY.md", "four.md"]


def test_a_server_that_refuses_everything_blames_no_note(pair, remote):
    a, _ = pair
    script(remote / "hooks/pre-receive", "echo no pushes on Fridays; exit 1")
    a.learn("four")
    a.learn("five")
    outcome = a.sync()
    assert (codes_of(outcome), outcome.unpushed) == (["rejected"], 1)


def test_commits_are_made_anew_once_a_refused_address_is_corrected(pair, remote):
    a, b = pair
    check = "read old new _; ! git log --format='%ae %ce' $old..$new | grep private"
    script(remote / "hooks/pre-receive", check)
    a.git("config", "user.email", "private@example.invalid")
    a.learn("four")
    assert a.sync().status == "rejected"
    a.git("config", "user.email", "noreply@example.invalid")
    assert a.sync().ok
    assert "four.md" in b.sync().pulled


def test_a_web_page_is_not_taken_for_an_emptied_remote(pair, over_http):
    a, _ = pair
    head = a.git("rev-parse", "HEAD")
    over_http.mood = "page"
    assert "other than git" in a.sync().failure
    assert a.git("rev-parse", "HEAD") == head


def test_an_empty_repo_behind_http_is_filled(pair, over_http, remote):
    a, _ = pair
    a.git("update-ref", "-d", "refs/heads/main", cwd=remote)
    assert a.sync().ok
    assert "one.md" in a.git("ls-tree", "main", cwd=remote)


def test_a_remote_that_has_never_answered_is_not_offline(fresh, tmp_path):
    done = fresh.acc("install", "--remote", tmp_path / "typo.git", check=False)
    assert done.returncode == 1
    assert "never answered" in done.stdout + done.stderr
    assert fresh.hook_commands("Stop")


def test_the_user_learns_that_a_session_ended_before_its_push(pair, over_http):
    a, _ = pair
    a.install().acc("config", "set", "sync.exit_wait_seconds", "1")
    a.acc("config", "set", "sync.timeout_seconds", "2")
    over_http.mood = "hang"
    a.learn("last")
    hook = f'echo \'{{"hook_event_name": "SessionEnd"}}\' | {{ {a.hook_command("SessionEnd")}; }}'
    assert "are not pushed yet" in a.run("script", "-qec", hook, "/dev/null").stdout
    a.settle()
    assert "since an earlier session" in a.hook("SessionStart", source="startup")["systemMessage"]


def test_a_note_whose_move_is_refused_stays_where_it_was_for_the_others(pair, remote):
    a, b = pair
    script(remote / "hooks/pre-receive", "read old new _; ! git diff --name-only $old $new | grep ops/one")
    a.acc("edit", "one", "--domain", "ops")
    a.learn("four")
    assert codes_of(a.sync()) == ["refused"]
    assert "four.md" in b.sync().pulled
    assert (b.store / "one.md").exists()
    assert line("one") in b.read()
