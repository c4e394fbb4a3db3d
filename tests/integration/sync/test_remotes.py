"""Remotes, transports and the environment."""

import json
import re
import time

import pytest

from tests.support.git_server import GitServer
from tests.support.machine import (
    COMMANDS,
    bare_remote,
    converge,
    processes_mentioning,
    script,
    snapshot,
    wait_until,
    write,
)


@pytest.fixture
def served(pair, remote):
    """The first machine, reaching the remote over HTTP."""
    with GitServer(remote, pair[0].env) as server:
        pair[0].git("remote", "set-url", "origin", server.url)
        pair[0].acc("config", "set", "sync.timeout_seconds", "3")
        pair[0].sync()
        yield pair[0], server


def test_the_commit_names_the_machine_and_the_notes(pair):
    a, _ = pair
    a.learn("four")
    a.sync()
    subject, _, body = a.git("log", "-1", "--format=%B").partition("\n")
    assert re.fullmatch(r"chore\(memory\): auto-update \d{4}-\d\d-\d\d \d\d:\d\d \[alpha\]", subject)
    assert "added four.md" in body


def test_the_waiting_commit_is_pushed_once_online(pair, remote):
    a, b = pair
    a.install().learn("offline")
    away = remote.rename(remote.with_name("away"))
    assert a.hook("Stop") == {}
    a.settle()
    assert "Unpushed: 1 commit" in a.acc("status").stdout
    away.rename(remote)
    assert a.hook("Stop") == {}
    a.settle()
    assert "offline.md" in b.sync().pulled


def test_offline_backs_off_and_is_reported_only_after_a_day(pair, remote):
    from acc_hooks.sync import state

    a, _ = pair
    a.install().learn("waiting")
    remote.rename(remote.with_name("away"))
    assert [a.sync().status for _ in range(3)] == ["offline"] * 3
    with a.entered():
        assert not state.is_due(str(a.store), 5)
        assert state.is_due(str(a.store), 5, last_chance=True)
    assert a.hook("Stop") == {}
    a.git("commit", "--amend", "--no-edit", "--date", f"{int(time.time()) - 90000} +0000")
    a.sync()
    assert "over a day" in a.hook("Stop")["systemMessage"]
    assert a.hook("Stop") == {}
    assert "over a day" in a.acc("status").stdout


def test_a_machine_that_only_reads_makes_no_commits(pair):
    a, b = pair
    a.learn("four")
    assert "four.md" in converge(a, b)
    assert "[beta]" not in b.git("log", "--format=%s")


@pytest.mark.parametrize(
    ("branch", "name"), [("master", "origin"), ("trunk", "backup"), ("notes/v1", "origin")]
)
def test_any_branch_and_remote_name_without_an_upstream(machines, tmp_path, branch, name):
    a, b = machines("alpha").adopt(), machines("beta").adopt()
    remote = bare_remote(a, tmp_path / "named.git", branch)
    a.git("checkout", "-qb", branch)
    for machine in (a, b):
        machine.git("remote", "add", name, remote)
        assert machine.sync().ok
        machine.learn(f"from-{machine.name}")
    assert len(converge(a, b)) == 3
    assert a.git("branch", "--format=%(refname:short)", cwd=remote) == branch


def test_without_a_remote_history_is_local(fresh):
    fresh.adopt().learn("one")
    assert (fresh.sync().status, len(fresh.git("log", "--oneline").splitlines())) == ("local", 1)


def test_http_works(served, pair):
    served[0].learn("over-http")
    pair[1].learn("by-path")
    assert {"over-http.md", "by-path.md"} <= converge(*pair).keys()


def test_a_hanging_remote_ends_by_the_deadline_and_leaves_no_process(served):
    a, server = served
    server.mood = "hang"
    a.learn("four")
    outcome = a.sync()
    assert (outcome.status, outcome.unpushed) == ("offline", 1)
    wait_until(lambda: not processes_mentioning(server.url), 5)
    server.mood = "ok"
    assert a.sync().pushed == 1


def test_a_hanging_credential_helper_is_ended_too(served):
    a, server = served
    server.mood = "401"
    helper = script(a.home / "helper", "trap '' TERM; while :; do sleep 1; done")
    a.git("config", "credential.helper", helper)
    a.learn("four")
    assert a.sync().unpushed == 1
    wait_until(lambda: not processes_mentioning(str(helper)), 5)


def test_refused_credentials_are_reported_at_once_and_never_printed(served):
    a, server = served
    a.install()
    server.mood = "401"
    password = "hunter" + "2-very-private"
    a.git("remote", "set-url", "origin", server.url.replace("//", f"//me:{password}@"))
    assert a.sync().status == "credentials"
    said = [a.hook("Stop")["systemMessage"], a.acc("status").stdout, a.acc("doctor", check=False).stdout]
    a.settle()
    assert all("refused our credentials" in output for output in said)
    assert password not in "".join(said) + repr(snapshot(a.home / ".local")) + a.acc("sync", "--json").stdout


def test_a_rejecting_server_is_its_own_status(served, remote):
    a, _ = served
    script(remote / "hooks/pre-receive", "echo no pushes on Fridays; exit 1")
    a.learn("four")
    done = a.run(COMMANDS / "acc-sync", "--json")
    assert json.loads(done.stdout)["result"]["repos"][0]["status"] == "rejected"
    assert "no pushes on Fridays" in a.acc("status").stdout
    strict = a.run(COMMANDS / "acc-sync", "--strict", check=False)
    assert strict.returncode == 1
    assert "in step" not in strict.stdout


def test_no_identity_and_a_locked_signing_key_do_not_stop_a_commit(pair):
    a, _ = pair
    for key, value in {
        "user.useConfigOnly": "true",
        "commit.gpgsign": "true",
        "gpg.program": "false",
    }.items():
        a.git("config", key, value)
    a.learn("four")
    assert a.sync().pushed == 1
    a.acc("config", "set", "sync.sign", "true")
    a.learn("five")
    assert a.sync().status == "signing"


def test_signing_covers_replayed_commits(pair):
    a, b = pair
    gpg = script(
        b.home / "gpg",
        r"cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo '-----BEGIN PGP SIGNATURE-----'",
    )
    b.git("config", "gpg.program", gpg)
    b.acc("config", "set", "sync.sign", "true")
    a.learn("from-a")
    b.learn("from-b")
    converge(a, b)
    assert "gpgsig" in a.git("cat-file", "commit", "HEAD")


def test_inherited_git_variables_touch_no_other_repo_and_ssh_settings_apply(pair, remote):
    a, b = pair
    project = a.project(files=["app.py"])
    before = snapshot(project / ".git")
    ssh = script(a.home / "ssh", 'for last; do :; done; exec sh -c "git ${last#git-}"')
    a.git("remote", "set-url", "origin", f"nowhere.invalid:{remote}")
    a.learn("four")
    env = {
        "GIT_DIR": f"{project}/.git",
        "GIT_INDEX_FILE": f"{project}/.git/index",
        "GIT_SSH_COMMAND": str(ssh),
    }
    a.run(COMMANDS / "acc-sync", "--strict", env=env)
    assert snapshot(project / ".git") == before
    assert "four.md" in b.sync().pulled


def test_a_safe_directory_refusal_is_respected(pair):
    a, _ = pair
    if not a.run(
        "git", "status", cwd=a.store, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, check=False
    ).returncode:
        pytest.skip("this git has no safe.directory")
    a.learn("four")
    said = a.run(COMMANDS / "acc-sync", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}).stdout
    assert "safe.directory" in said
    assert "four.md" in a.git("status", "--porcelain")


@pytest.mark.parametrize(("hook", "status"), [("pre-commit", "commit-hook"), ("pre-push", "push-hook")])
def test_the_stores_own_hooks_are_respected(pair, hook, status):
    a, b = pair
    refusing = script(a.store / ".git/hooks" / hook, "echo not today >&2; exit 1")
    a.learn("four")
    outcome = a.sync()
    assert outcome.status == status
    assert "not today" in outcome.failure
    assert hook in outcome.failure
    assert not b.sync().pulled
    refusing.unlink()
    assert "four.md" in converge(a, b)


def test_a_dry_run_changes_nothing(pair):
    a, _ = pair
    a.learn("four")
    a.acc("status")  # which renews the parsed copy of the config
    before = snapshot(a.home), snapshot(a.store / ".git")
    assert (
        "Would commit: MEMORY.md (changed), four.md (added)"
        in a.run(COMMANDS / "acc-sync", "--dry-run").stdout
    )
    assert (snapshot(a.home), snapshot(a.store / ".git")) == before


def test_acc_sync_exits_0_with_no_store_and_with_no_git(fresh):
    assert "acc install" in fresh.run(COMMANDS / "acc-sync").stderr
    assert fresh.run(COMMANDS / "acc-sync", "--strict", check=False).returncode == 1
    fresh.adopt()
    assert "git is not on the PATH" in fresh.run(COMMANDS / "acc-sync", env={"PATH": "/nowhere"}).stdout


def test_autocrlf_causes_no_endless_commits(pair):
    a, b = pair
    b.git("config", "core.autocrlf", "true")
    a.learn("from-a")
    b.learn("from-b")
    for machine in (a, b, a, b):
        machine.sync()
    assert b.sync().committed == {}
    assert "\r" not in a.read()
    assert "(from-b.md)" in a.read()


def test_a_stale_lock_on_the_remote_is_a_rejection(pair, remote):
    has_reftable = (remote / "reftable").exists()
    write(remote / ("reftable/tables.list.lock" if has_reftable else "refs/heads/main.lock"), "")
    pair[0].learn("four")
    outcome = pair[0].sync()
    assert outcome.status == "rejected"
    assert "lock" in outcome.failure


def test_status_claims_no_sync_with_a_remote_that_was_never_reached(pair, tmp_path):
    pair[0].acc("install", "--remote", tmp_path / "typo.git", check=False)
    assert "Last sync: never" in pair[0].acc("status").stdout
