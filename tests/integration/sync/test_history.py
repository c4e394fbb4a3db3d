"""A remote with other history, a repo that is lost, and older copies that are saved over what arrived."""

import json
import os
import re
import shutil
import time

import pytest

from acc_hooks.notes.indexes import index
from tests.support.machine import (
    bare_remote,
    codes_of,
    converge,
    everything_in,
    line,
    note,
    snapshot,
    write,
)

YEAR = 366 * 86400


def notes_on(remote, machine):
    return set(machine.git("ls-tree", "--name-only", "main", cwd=remote).split())


# Older copies


@pytest.mark.parametrize("change", ["reword", "append", "remove", "twice"])
def test_an_older_buffer_with_a_new_line_keeps_both(pair, change):
    a, b = pair
    buffer = b.read("one.md")
    if change in ("reword", "twice"):
        a.edit("one.md", "First part", "FIRST part")
        converge(a, b)
    if change in ("append", "twice"):
        a.append("one.md", "\nFrom alpha.\n")
    if change == "remove":
        a.edit("one.md", "First part of one.\n\n", "")
    expected = converge(a, b)["one.md"].replace("Middle of one.\n", "Middle of one.\nTyped.\n")
    for _ in range(2):  # the editor does not reload
        b.write("one.md", buffer.replace("Middle of one.\n", "Middle of one.\nTyped.\n"))
        assert codes_of(b.sync()) == ["older-copy"]
        assert converge(b, a)["one.md"] == expected
        buffer = buffer.replace("Last part", "LAST part")
        expected = expected.replace("Last part", "LAST part")


def test_taking_out_only_what_arrived_is_meant(pair):
    a, b = pair
    before = a.read("one.md")
    a.append("one.md", "Wrong.\n")
    converge(a, b)
    b.edit("one.md", "Wrong.\n", "")
    assert "acc restore" in b.sync().problems[0]["hint"]
    assert converge(b, a)["one.md"] == before


@pytest.mark.parametrize("way", ["acc edit", "Edit", "Read and Write"])
def test_a_writer_who_has_seen_an_arrival_may_correct_it(pair, way):
    a, b = pair
    b.install()
    a.append("one.md", "Port 50.\n")
    converge(a, b)
    file = str(b.store / "one.md")
    if way == "acc edit":
        b.acc("edit", "one", "--text", "Port 60.")
    elif way == "Edit":
        b.edit("one.md", "Port 50.", "Port 60.")
        b.tool("Edit", {"file_path": file, "old_string": "50", "new_string": "60"})
    else:
        b.tool("Read", {"file_path": file})
        b.edit("one.md", "Port 50.", "Port 60.")
        b.tool("Write", {"file_path": file, "content": b.read("one.md")})
    final = converge(b, a)["one.md"]
    assert ("Port 60." in final, "Port 50." in final) == (True, False)


def test_a_command_of_ours_does_not_vouch_for_an_older_copy(pair):
    a, b = pair
    buffer = b.read()
    a.learn("arrived")
    converge(a, b)
    b.write("MEMORY.md", buffer)
    b.acc("remember", "Something else.")
    assert line("arrived") in converge(b, a)["MEMORY.md"]


# Forgotten notes stay forgotten


@pytest.mark.parametrize("state_too", [False, True])
def test_a_machine_that_is_behind_and_loses_its_repo_revives_nothing(pair, remote, state_too):
    a, b = pair
    a.acc("forget", "two")
    a.edit("one.md", "Middle of one.\n\n", "")
    a.sync()
    b.learn("mine")
    shutil.rmtree(b.store / ".git")
    if state_too:
        shutil.rmtree(b.home / ".local/state")
        b.acc("install", "--store", b.store, "--remote", remote)
    final = converge(b, a)
    assert {"two.md", "mine.md", "one.md"} & final.keys() == {"mine.md", "one.md"}
    assert "Middle" not in final["one.md"]
    assert "two.md" not in final["MEMORY.md"]
    assert "acc:conflict" not in "".join(final.values())


def test_a_note_that_was_forgotten_offline_stays_so_when_the_repo_is_lost(pair):
    a, b = pair
    a.acc("forget", "two")
    shutil.rmtree(a.store / ".git")
    assert "two.md" not in converge(a, b)


def test_a_store_whose_whole_folder_was_emptied_gets_everything_back(pair):
    a, b = pair
    before = converge(a, b)
    shutil.rmtree(a.store)
    a.write("new.md", note("new"))
    assert converge(a, b).keys() == {*before, "new.md"}


@pytest.mark.parametrize("first", ["ahead", "behind"])
@pytest.mark.parametrize("keeps_its_repo", [False, True])
def test_a_move_to_a_clean_remote_revives_nothing(pair, tmp_path, first, keeps_its_repo):
    ahead, _ = pair
    ahead.acc("forget", "two")
    ahead.sync()
    clean = bare_remote(ahead, tmp_path / "clean.git")
    one, other = pair if first == "ahead" else pair[::-1]
    for machine in (one, other):
        if machine is one or not keeps_its_repo:
            shutil.rmtree(machine.store / ".git")
            machine.git("init", "-q", "-b", "main")
            machine.git("remote", "add", "origin", clean)
        machine.git("remote", "set-url", "origin", clean)
        outcome = machine.sync()
    assert not (ahead.store / "two.md").exists()
    if outcome.status == "rewrite-held":
        assert "two.md" in outcome.failure
        other.acc("restore") if other is ahead else other.acc("sync", "--allow-deletes")
    assert "two.md" not in "".join(converge(other, one)) + ahead.read()
    if first == "ahead":
        assert "part of two" not in everything_in(ahead, clean)


@pytest.mark.parametrize("lacks", ["nine notes", "one note", "an edit", "a deletion"])
@pytest.mark.parametrize("is_used_meanwhile", [False, True])
def test_a_server_that_is_restored_from_a_backup_takes_nothing_back(
    pair, remote, machines, lacks, is_used_meanwhile
):
    a, b = pair
    backup = a.git("rev-parse", "HEAD")
    for number in range({"nine notes": 9, "one note": 1}.get(lacks, 0)):
        a.learn(f"n{number}")
    if lacks == "an edit":
        a.append("one.md", "Later.\n")
    if lacks == "a deletion":
        a.acc("forget", "two")
    before = converge(a, b)
    a.git("update-ref", "refs/heads/main", backup, cwd=remote)
    if is_used_meanwhile:
        c = machines("gamma").adopt(remote)
        c.write("meanwhile.md", "New.\n")
        c.sync()
    assert [machine.sync().status for machine in (a, b, a)] == ["rewrite-held"] * 3
    assert snapshot(a.store).keys() == before.keys()
    a.acc("restore")
    final = converge(b, a)
    assert final.pop("meanwhile.md", None) or not is_used_meanwhile
    assert final == before


def test_only_the_stores_own_branch_syncs(pair, remote):
    a, b = pair
    a.git("switch", "-qc", "experiment")
    a.learn("draft")
    assert a.sync().status == "other-branch"
    assert "switch main" in a.acc("status").stdout
    assert a.git("branch", "--format=%(refname:short)", cwd=remote) == "main"
    assert "draft.md" not in notes_on(remote, a)
    a.git("merge", "main")
    a.git("branch", "-d", "main")
    assert "draft.md" in converge(a, b)


# Folders that another program syncs


@pytest.mark.parametrize(
    ("folder", "mark"),
    [("Dropbox", ""), ("Library/Mobile Documents/x", ""), ("OneDrive - Acme", ""), ("shared", ".stfolder")],
)
def test_no_repo_is_made_where_another_program_syncs(fresh, folder, mark):
    fresh.store = fresh.home / folder / "memory"
    fresh.write("one.md", note("one"))
    (fresh.home / folder / mark).mkdir(exist_ok=True)
    fresh.change_settings(autoMemoryDirectory=str(fresh.store))
    assert "acc install --store" in fresh.refused("install")
    assert "is synced by" in fresh.acc("sync").stdout
    assert "Copy the notes" in fresh.at_terminal("install", typed="y\n" * 4)
    assert not (fresh.store / ".git").exists()
    assert fresh.settings["autoMemoryDirectory"] == "~/.local/share/acc-hooks/memory"
    assert (fresh.home / ".local/share/acc-hooks/memory/one.md").exists()


def test_the_settings_of_dropbox_in_the_home_folder_are_no_sign(fresh):
    (fresh.home / ".dropbox").mkdir()
    assert (fresh.install().store / ".git").exists()


# What sync says


@pytest.mark.parametrize("content", [b"", b"\0" * 80, b"\n"])
def test_one_emptied_note_is_held(pair, content):
    a, b = pair
    before = a.read("one.md")
    a.write("one.md", content)
    a.learn("four")
    assert "one.md lost all text" in a.sync().problems[0]["message"]
    assert b.sync().pulled == ["MEMORY.md", "four.md"]
    a.acc("restore")
    assert a.read("one.md") == before


def test_notes_that_are_merged_into_one_have_not_vanished(pair):
    a, b = pair
    for number in range(12):
        a.learn(f"n{number}")
    converge(a, b)
    for number in range(12):
        (a.store / f"n{number}.md").unlink()
        a.append("one.md", f"- The fact called n{number}.\n")
    assert a.sync().ok
    assert "n3.md" not in converge(a, b)


def test_a_note_in_a_submodule_is_named(pair, remote):
    a, _ = pair
    a.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", remote, "team")
    a.git("commit", "-qm", "Add a submodule")
    a.write("team/new.md", note("new"))
    assert codes_of(a.sync()) == ["nested-repo"]
    assert "team is a submodule" in a.acc("status").stdout


@pytest.mark.parametrize("was_synced_before", [False, True])
def test_an_editors_window_state_is_not_synced(pair, was_synced_before):
    a, b = pair
    a.write(".obsidian/app.json", "{}")
    for machine in pair:
        machine.write(".obsidian/workspace.json", json.dumps({"open": machine.name}))
    if was_synced_before:
        a.git("add", "-A")
        a.git("commit", "-qm", "By an earlier release")
    assert all(machine.sync().ok for machine in (a, b, a))
    assert sorted(os.listdir(b.store / ".obsidian")) == ["app.json", "workspace.json"]
    assert "beta" in b.read(".obsidian/workspace.json")


def test_three_wordings_each_name_their_machine(pair, machines, remote):
    everyone = [*pair, machines("gamma").adopt(remote)]
    for machine in everyone:
        machine.edit("one.md", "Middle of one.", f"As {machine.name} has it.")
    final = converge(*everyone)["one.md"]
    assert all(f"**On {each.name}:**\nAs {each.name} has it." in final for each in everyone)
    assert final.count("**On ") == 3


def test_a_wording_is_not_credited_to_the_notes_last_editor(pair, machines, remote):
    a, b = pair
    c = machines("gamma").adopt(remote)
    for machine in (a, c):
        machine.edit("one.md", "Middle of one.", f"As {machine.name} has it.")
    a.sync()
    b.edit("one.md", "Last part", "LAST part")
    assert "**On alpha and beta:**\nAs alpha has it." in converge(b, c)["one.md"]


def test_two_machines_with_one_name_get_two_labels(pair):
    for machine in pair:
        machine.acc("config", "set", "sync.machine", "laptop")
        machine.edit("one.md", "Middle of one.", f"As {machine.name} has it.")
    labels = [each for each in converge(*pair)["one.md"].split("\n") if each.startswith("**On laptop")]
    assert len(set(labels)) == 2
    pair[1].learn("next")
    pair[1].sync()
    assert labels[1].strip("*:On ") in pair[1].git("log", "-1", "--format=%s")


def test_two_installs_make_one_index_where_one_has_no_title(machines, remote):
    a, b = machines("alpha"), machines("beta").install()
    a.write("one.md", note("one"))
    a.write("MEMORY.md", line("one"))
    for machine in (a, b):
        machine.install("--remote", remote)
    assert [path for path in converge(a, b) if "MEMORY" in path] == ["MEMORY.md"]
    assert line("one") in b.read()


def test_setting_one_key_keeps_the_rest_of_the_config(fresh):
    source = '# Mine.\r\n[Sync]\r\nmachine = "x"  # short\r\nSIGN = false\r\n'
    file = write(fresh.home / ".config/acc-hooks/config.toml", source)
    fresh.acc("config", "set", "sync.sign", "true")
    assert file.read_bytes().decode() == source.replace("false", "true")


# Records and clocks


def test_a_failure_under_a_fast_clock_does_not_end_the_wait_for_a_push(pair, remote):
    a, _ = pair
    a.install()
    (file,) = a.home.glob(".local/state/acc-hooks/sync/*/state.json")
    later = time.time() + YEAR
    file.write_text(
        json.dumps({**json.loads(file.read_text()), "failures": 1, "failed_at": later, "started_at": later})
    )
    a.learn("last")
    a.hook("SessionEnd", reason="other")
    assert "last.md" in notes_on(remote, a)


def test_every_record_expires(pair):
    a, b = pair
    a.install().project()
    a.write(".gitignore", "local.md\n")
    a.write("local.md", "Only here.\n")
    for session in ("s1", "s2"):
        a.start(session=session)
        a.prompt("part of one", session=session)
    a.settle()
    a.acc("forget", "local")
    b.append("one.md", "Arrived.\n")
    b.sync()
    a.sync()
    a.git("update-ref", "refs/acc/withdrawn/20200101-abcdef12", "HEAD")
    write(a.store / ".git/acc/damaged/old/objects/x", "")
    write(a.home / ".local/state/acc-hooks/sync/gone/views/s0", "{}")
    shutil.rmtree(a.cwd)
    a.cwd = a.home
    folders = [a.home / ".local/state", a.home / ".cache", a.store / ".git/acc", a.home / ".local/share"]
    aged = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    for file in aged:
        os.utime(file, (time.time() - 2 * YEAR,) * 2)
    a.sync()
    left = [
        str(file.relative_to(a.home))
        for file in aged
        if file.exists() and file.stat().st_mtime < time.time() - YEAR
    ]
    # What is left is one file for each store, or part of the installation.
    lasting = ("/locks/", "-lock", "/source/", "/setup/", "/guards/", "/sync/memory-", "/remotes/")
    lasting += (
        "/hook",
        "claims.json",
        "config.",
        "usage",
        "has-sources",
        "advance.done",
        "acc/index",
        "acc.log",
    )
    assert len(aged) > len(left)
    assert [file for file in left if not any(part in file for part in lasting)] == []
    assert not any("shop" in file.read_text() for file in a.home.glob(".local/share/acc-hooks/remotes/*"))
    assert "withdrawn" not in a.git("for-each-ref")


def test_an_older_copy_of_a_moved_note_follows_it(pair):
    a, b = pair
    buffer = b.read("one.md")
    a.acc("edit", "one", "--domain", "ops")
    converge(a, b)
    b.write("one.md", buffer + "Typed.\n")
    final = converge(b, a)
    assert ("one.md" in final, "Typed." in final["ops/one.md"]) == (False, True)


@pytest.mark.parametrize("path", ["two.md", "MEMORY.md"])
def test_an_unchanged_older_copy_is_not_synced_in_silence(pair, path):
    a, b = pair
    buffer = b.read(path)
    a.acc("forget", "two") if path == "two.md" else a.learn("four")
    converge(a, b)
    b.write(path, buffer)
    assert codes_of(b.sync()) == ["older-copy"]


@pytest.mark.parametrize("then", ["purge", "the same edit", "nothing"])
def test_what_happens_after_a_restore_is_no_proof_of_a_rewrite(pair, remote, then):
    a, b = pair
    backup = a.git("rev-parse", "HEAD")
    if then != "nothing":
        a.learn("later")
        a.sync()
    a.edit("two.md", "Middle of two.\n", "")
    a.sync()
    a.git("update-ref", "refs/heads/main", backup, cwd=remote)
    if then == "purge":
        b.acc("forget", "one", "--purge", "--yes")
    if then == "the same edit":
        b.edit("two.md", "Middle of two.\n", "")
        b.sync()
    assert a.sync().status == "rewrite-held"
    a.acc("restore")
    final = converge(a, b)
    assert ("later.md" in final, "one.md" in final) == (then != "nothing", then != "purge")
    assert "Middle" not in final["two.md"]


def test_a_refill_that_brings_purged_history_back_is_reported(pair, remote):
    a, b = pair
    a.acc("forget", "one", "--purge", "--yes")
    shutil.rmtree(remote)
    bare_remote(a, remote)
    b.sync()
    assert "acc forget --purge one.md" in a.sync().problems[0]["hint"]
    assert "one.md" not in converge(a, b)


def test_the_record_of_the_clone_is_no_memory(user):
    user.acc("init")
    assert user.touch("a.py") == ""
    user.acc("memory", "add", ".", "A lesson.")
    context = user.touch("a.py")
    assert "A lesson." in context
    assert "Cloned" not in context


def test_a_restore_is_logged_as_one(user):
    user.acc("remember", "A fact.", "--name", "fact")
    user.acc("forget", "fact")
    user.acc("restore", "fact")
    assert re.findall("restored|forgotten|learned", user.acc("log").stdout) == [
        "restored",
        "forgotten",
        "learned",
    ]


@pytest.mark.parametrize(
    "opening", ["# My notes\n\nRead these.\n\n## Facts\n\n", "## Facts\n\n", "# Memory\n\n"]
)
@pytest.mark.parametrize("projects", [("shop", "blog"), ("shop", "shop")])
def test_joined_stores_have_one_title_and_one_router(machines, remote, opening, projects):
    pair = [machines("alpha").install(), machines("beta").install()]
    pair[0].write("MEMORY.md", opening)
    for machine, name in zip(pair, projects, strict=True):
        machine.project(name, f"git@example.invalid:acme/{name}.git")
        machine.learn(machine.name)
        machine.acc("remember", f"Known on {machine.name}.", "--domain", name)
        machine.install("--remote", remote)
    root = converge(*pair)["MEMORY.md"]
    assert len(re.findall(r"(?m)^# ", root)) == opening.startswith("# ")
    assert root.count("| Domain |") == 1
    assert index.targets(root) == {"alpha.md", "beta.md", *(f"{name}/MEMORY.md" for name in projects)}
