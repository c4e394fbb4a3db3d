"""What leaves this machine: nothing that was taken back, ignored, filtered or purged, and nothing in public."""

import json
import shutil
import time

import pytest

from tests.support.git_server import GitServer
from tests.support.machine import converge, everything_in, fake_token, line, note, script, snapshot, write
from tests.support.workplace import Agent


@pytest.fixture
def synced(fresh, remote):
    fresh.install("--remote", remote, "--repos", "*").project()
    return fresh


def reachable(machine, remote):
    return machine.git("log", "--all", "--patch", "--format=%B", cwd=remote)


# What is taken back


def test_a_note_that_is_forgotten_before_a_push_never_leaves(synced, remote):
    synced.acc("remember", "TAKEN-BACK", "--name", "slip")
    synced.acc("remember", "FIRST-WORDING", "--name", "kept")
    synced.acc("forget", "slip")
    synced.acc("edit", "kept", "--text", "SECOND-WORDING")
    synced.acc("sync", "--strict")
    sent = everything_in(synced, remote)
    assert [mark in sent for mark in ("TAKEN-BACK", "slip", "FIRST-WORDING", "SECOND-WORDING")] == [
        False,
        False,
        False,
        True,
    ]
    events = [(event["action"], event["path"]) for event in synced.json("log")["result"]["events"]]
    assert events == [
        ("changed", "kept.md"),
        ("forgotten", "slip.md"),
        ("learned", "kept.md"),
        ("learned", "slip.md"),
    ]
    synced.acc("restore", "slip")
    synced.acc("restore", "kept")
    assert "TAKEN-BACK" in synced.read("slip.md")
    assert "FIRST-WORDING" in synced.read("kept.md")


def test_each_note_keeps_its_age_in_the_net_change(pair):
    a, b = pair
    for name, days in (("older", 40), ("newer", 10)):
        a.learn(name)
        a.git("add", "-A")
        a.git("commit", "-m", f"Add {name}", "--date", f"{int(time.time()) - days * 86400} +0000")
    converge(a, b)
    ages = {each["path"]: each["age_days"] for each in b.json("list")["result"]["notes"]}
    assert (ages["older.md"], ages["newer.md"]) == (40, 10)


# Protection follows the text


def test_filing_leaves_an_ignored_note_where_its_rule_is(synced, remote):
    synced.write(".gitignore", "/local-*.md\n")
    Agent(synced, synced.cwd, "s1").begin().save("local-db", "LOCAL-ONLY")
    assert "ignore rule" in synced.refused("edit", "local-db", "--domain", "ops")
    synced.acc("store", "add", "team")
    assert "ignore rule" in synced.refused("edit", "local-db", "--store", "team")
    synced.acc("sync")
    assert "LOCAL-ONLY" in synced.read("local-db.md")
    assert "LOCAL-ONLY" not in everything_in(synced, remote)


def test_a_claim_does_not_move_an_ignored_note(freelancer):
    machine = freelancer.machine
    machine.write(".gitignore", "nobody-*.md\n")
    for name in ("nobody-fact", "job-fact"):
        machine.acc("remember", name.upper(), "--name", name, "--domain", "shop", cwd=freelancer.shop)
    assert "These stay" in freelancer.claim("--move").stdout
    freelancer.at_work().write(machine.store / "nobody-new.md", note("nobody-new"))
    freelancer.sync()
    assert "JOB-FACT" in freelancer.history("work")
    assert "nobody" not in freelancer.history("work").lower()
    assert {"shop/nobody-fact.md", "nobody-new.md"} <= snapshot(machine.store).keys()


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_edit_stays_here_once_its_note_is_ignored(pair, remote, by_hand):
    a, b = pair
    a.write(".gitignore", "one.md\n")
    a.append("one.md", "LOCAL-ONLY\n")
    a.edit("MEMORY.md", "about one", "about LOCAL-ONLY")
    a.learn("four")
    if by_hand:
        a.git("commit", "-am", "Edit")
    assert a.sync().left_out == ["one.md"]
    b.sync()
    assert "LOCAL-ONLY" not in everything_in(a, remote)
    assert line("one") + line("two") + line("three") + line("four") in b.read()
    assert "LOCAL-ONLY" in a.read("one.md")


def test_the_index_line_of_a_held_edit_waits_with_it(office):
    machine = office.machine
    machine.write("habits.md", note("habits", type="feedback"))
    office.sync()
    machine.edit("habits.md", "About habits", "JOB rota")
    office.at_work().report("Edit", file_path=str(machine.store / "habits.md"))
    machine.acc("check", "--fix")
    assert "JOB rota" in machine.read()
    office.assert_apart()


@pytest.fixture
def encrypted(synced):
    """Its folder `vault/` is filtered."""
    for direction in ("clean", "smudge"):
        synced.git("config", f"filter.rot.{direction}", "tr a-zA-Z n-za-mN-ZA-M")
    synced.write(".gitattributes", "vault/** filter=rot\n")
    synced.write("vault/plan.md", note("plan", "HIDDEN-BODY", description="HIDDEN-SUMMARY"))
    return synced


def test_filtered_text_is_neither_listed_nor_moved_into_the_open(encrypted, remote):
    encrypted.acc("check", "--fix")
    encrypted.acc("edit", "plan", "--description", "HIDDEN-AGAIN")
    assert "the filter rot" in encrypted.refused("edit", "plan", "--domain", "")
    encrypted.acc("sync", "--strict")
    assert "vault/plan.md" in encrypted.read()
    assert "HIDDEN" not in everything_in(encrypted, remote)


def test_a_model_gets_only_what_may_be_pushed(encrypted):
    machine = encrypted
    machine.acc("store", "add", "work", "--repos", "other/*")
    machine.write(".gitignore", "local.md\n")
    machine.learn("local", "HIDDEN-IGNORED")
    machine.learn("held", "HIDDEN-HELD", learned_in="example.invalid/other/lib")
    machine.learn("open", "OPEN-BODY")
    reply = json.dumps({"open.md": {"cues": ["a cue"]}})
    machine.acc(
        "config", "set", "engine.command", script(machine.home / "model", f"cat > ~/sent; echo '{reply}'")
    )
    assert set(machine.json("enrich")["result"]["skipped"]) == {"held.md", "local.md", "vault/plan.md"}
    assert "OPEN-BODY" in (machine.home / "sent").read_text()
    assert "HIDDEN" not in (machine.home / "sent").read_text()


def test_the_engine_sends_tracked_files_only(user):
    for name, source in {
        "app.py": "TRACKED",
        "keys.py": "HIDDEN-1",
        ".gitattributes": "keys.py filter=crypt",
    }.items():
        write(user.cwd / name, f"{source}\n")
    user.git("add", "-A", cwd=user.cwd)
    write(user.cwd / "scratch.py", "HIDDEN-2\n")
    user.acc("memory", "add", ".", "HIDDEN-3")
    user.acc("config", "set", "engine.command", script(user.home / "model", "cat >> ~/sent; echo '[]'"))
    user.acc("engine")
    assert "TRACKED" in (user.home / "sent").read_text()
    assert "HIDDEN" not in (user.home / "sent").read_text()


def test_a_note_with_a_secret_is_recalled_and_guards_with_the_value_blanked(user):
    command = f"deploy --token {fake_token()}"
    user.learn("deploy", f"Never run {command} by hand.", keywords="zebra", commands=command, guard="block")
    given = user.prompt("zebra")
    assert "deploy --token <redacted> by hand" in given
    decision = user.before("Bash", {"command": command})
    assert decision["permissionDecision"] == "deny"
    assert fake_token() not in given + str(decision)


# A remote that anyone can read


@pytest.mark.parametrize("is_public", [True, False])
def test_a_public_remote_gets_nothing_until_the_user_confirms(user, remote, is_public):
    user.learn("fact", "FACT-1")
    with GitServer(remote, user.env) as server:
        server.needs_login = not is_public
        done = user.acc("install", "--remote", server.url, check=False)
        assert ("FACT-1" in everything_in(user, remote)) != is_public
        for said in (done.stdout, user.acc("status").stdout, user.acc("doctor", check=False).stdout):
            assert ("Anyone can read" in said) == is_public
        assert "for the user" in user.acc("sync", "--allow-public", env={"CLAUDECODE": "1"}).stderr
        user.acc("sync", "--allow-public", "--strict")
        user.learn("more", "FACT-2")
        user.acc("sync", "--strict")
        assert "FACT-2" in everything_in(user, remote)

        server.needs_login = False
        user.learn("last", "FACT-3")
        assert user.json("sync")["result"]["ok"] == is_public


# Purging


@pytest.fixture
def told(pair):
    """Both machines have a note that should never have been pushed, under its second name."""
    a, b = pair
    a.acc("remember", "PURGED first wording.", "--name", "slip")
    converge(a, b)
    a.acc("edit", "slip", "--text", "PURGED second wording.", "--domain", "ops")
    a.learn("later")
    converge(a, b)
    return a, b


def test_a_purge_asks_and_takes_every_version_out_of_the_remote(told, remote):
    a, _ = told
    assert "--yes" in a.refused("forget", "slip", "--purge")
    assert "PURGED" in a.read("ops/slip.md")
    assert "Purged ops/slip.md, slip.md" in a.at_terminal("forget", "slip", "--purge", typed="y\n")
    assert "PURGED" not in reachable(a, remote)
    assert "slip" not in reachable(a, remote)
    assert {"one.md", "later.md"} <= {event["path"] for event in a.json("log")["result"]["events"]}


@pytest.mark.parametrize(
    "state", ["in step", "edited", "moved", "held edit", "lost its repo", "new remote name"]
)
def test_another_machine_follows_a_purge(told, remote, state):
    a, b = told
    b.learn("own")
    if state in ("edited", "held edit"):
        b.append("ops/slip.md", f"PURGED more. {fake_token() if state == 'held edit' else ''}\n")
        b.edit("ops/MEMORY.md", "PURGED", "PURGED and reworded")
    if state == "moved":
        b.acc("edit", "slip", "--domain", "infra")
    if state == "lost its repo":
        shutil.rmtree(b.store / ".git")
    if state == "new remote name":
        remote.with_name("alias.git").symlink_to(remote)
        b.git("remote", "set-url", "origin", remote.with_name("alias.git"))
    a.acc("forget", "slip", "--purge", "--yes")
    files = converge(b, a)
    assert "PURGED" not in reachable(a, remote) + str(files)
    assert {"own.md", "later.md"} <= files.keys()

    b.acc("remember", "A new note of that name.", "--name", "slip")
    assert "slip.md" in converge(b, a)


def test_a_purge_needs_the_remote(told, remote, tmp_path):
    a, _ = told
    remote.rename(tmp_path / "away")
    assert "in step" in a.refused("forget", "slip", "--purge", "--yes")
    (tmp_path / "away").rename(remote)
    a.acc("forget", "slip", "--purge", "--yes")
    assert "PURGED" not in reachable(a, remote)


@pytest.mark.parametrize("renamer", ["the purger", "a machine that is behind"])
def test_a_purge_follows_a_rename_that_changed_the_note(pair, remote, renamer):
    a, b = pair
    machine = a if renamer == "the purger" else b
    machine.write("uno.md", machine.read("one.md").replace("name: one", "name: uno"))
    (machine.store / "one.md").unlink()
    a.sync()
    a.acc("forget", "uno" if machine is a else "one", "--purge", "--yes")
    assert sorted(converge(a, b)) == ["MEMORY.md", "three.md", "two.md"]
    assert "Middle of one" not in a.git("log", "-p", "--all", cwd=remote)


def test_a_purge_spares_a_namesake_on_a_machine_that_joins(pair, remote, machines):
    a, _ = pair
    a.acc("forget", "one", "--purge", "--yes")
    newcomer = machines("gamma").adopt()
    newcomer.write("one.md", note("one", "Another fact altogether."))
    newcomer.git("remote", "add", "origin", remote)
    assert "Another fact" in converge(newcomer, a)["one.md"]
