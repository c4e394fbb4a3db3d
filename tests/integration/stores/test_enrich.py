"""`acc enrich` has the user's model write cues."""

import json
import os
import sys

import pytest

from acc_hooks.notes.note import Note
from tests.support.machine import converge, fake_token, note, snapshot, write

# It logs each request, and garbles the one whose number is in the file `garble`.
MODEL = """
import json, pathlib, sys
home = pathlib.Path.home()
request = sys.stdin.read()
with open(home / "requests", "a") as log:
    print(json.dumps(request), file=log)
number = len((home / "requests").read_text().splitlines())
if (home / "garble").exists() and (home / "garble").read_text() == str(number):
    sys.exit(print('{"n00.md": {"cues": ["cut sh'))
notes = json.loads(request[request.index("\\n{") :])
print("```json", json.dumps({path: {"cues": [f"{home.name} cue", "when: it #1 fails"]} for path in notes}), "```")
"""


def with_model(machine, source=MODEL):
    machine.acc(
        "config", "set", "engine.command", f"{sys.executable} {write(machine.home / 'model.py', source)}"
    )
    return machine


def requests(machine):
    return [json.loads(line) for line in (machine.home / "requests").read_text().splitlines()]


def cues(machine, path):
    return Note(path, machine.read(path)).cues


def test_a_preview_writes_nothing_and_apply_writes_it_in_one_commit(user):
    with_model(user)
    for number in range(45):
        user.learn(f"n{number:02}")
    user.learn("own", cues="mine")
    before = snapshot(user.store)
    preview = user.acc("enrich")
    assert preview.stdout.startswith("Asking the model about 45 notes, in 3 calls.")
    assert "n07.md: alpha cue; when: it #1 fails" in preview.stdout
    assert "Call 3 of 3" in preview.stderr
    assert snapshot(user.store) == before

    commit = user.json("enrich", "--apply")["result"]["commit"]
    assert len(requests(user)) == 3
    assert cues(user, "n44.md") == ["alpha cue", "when: it #1 fails"]
    assert cues(user, "own.md") == ["mine"]
    assert user.acc("enrich").stdout == "No note needs cues.\n"
    user.git("revert", "--no-edit", commit)
    assert snapshot(user.store) == before


def test_a_garbled_reply_writes_nothing_and_the_next_run_goes_on(user):
    with_model(user)
    for number in range(45):
        user.learn(f"n{number:02}")
    write(user.home / "garble", "2")
    before = snapshot(user.store)
    assert "goes on from call 2" in user.refused("enrich", "--apply")
    assert snapshot(user.store) == before
    user.append("n00.md", "It has changed.\n")
    assert "26 notes, in 2 calls" in user.acc("enrich", "--apply").stdout
    assert all(cues(user, f"n{number:02}.md") for number in range(45))


@pytest.mark.parametrize(
    "reply", ["Sorry.", "[]", '{"a.md": {"cues": [1]}}', '{"../b.md": ["x"]}', '{"a.md": ["TOKEN"]}']
)
def test_a_reply_without_usable_cues_is_refused(user, reply):
    with_model(user, f"print({reply.replace('TOKEN', fake_token())!r})").learn("a")
    before = snapshot(user.store)
    assert "Nothing was written" in user.refused("enrich", "--apply")
    assert snapshot(user.store) == before


def test_no_secret_is_sent_and_only_the_named_notes_are(user):
    with_model(user).learn("leak", f"SECRET-NOTE {fake_token()}")
    user.learn("a", "FIRST")
    user.learn("b", "SECOND")
    assert "Skipped leak.md: it holds a secret" in user.acc("enrich", "a", "leak").stdout
    user.acc("enrich")
    first, second = requests(user)
    assert ["FIRST" in first, "SECOND" in first, "FIRST" in second] == [True, False, False]
    assert "SECRET-NOTE" not in first + second


def test_neither_a_body_nor_an_age_changes_here_or_on_another_machine(pair):
    a, b = pair
    sources = {
        "crlf.md": note("crlf", "Two\n\nlines.  ").replace("\n", "\r\n"),
        "bare.md": "# No frontmatter\n\nText.\n",
        "dated.md": note("dated", modified="2019-05-05"),
    }
    for path, source in sources.items():
        os.utime(a.write(path, source), (1e9, 1e9))
    a.git("add", "-A")
    a.git("commit", "-m", "old", "--date", "2020-01-01T00:00:00Z")

    def ages(machine):
        return {item["path"]: item["age_days"] for item in machine.json("list")["result"]["notes"]}

    before = ages(a)
    with_model(a).acc("enrich", "--apply")
    converge(a, b)
    assert ages(a) == before
    assert ages(b) == before
    assert (a.store / "bare.md").stat().st_mtime == 1e9
    assert a.read("bare.md").endswith(sources["bare.md"])
    assert (a.store / "crlf.md").read_bytes().endswith(b"---\r\n\r\nTwo\r\n\r\nlines.  \r\n")


def test_two_machines_that_both_enrich_merge_without_a_conflict(pair):
    a, b = pair
    a.write("bare.md", "No frontmatter.\n")
    a.write("flow.md", "---\nname: flow\nmetadata: {type: user}\n---\nText.\n")
    converge(a, b)
    for machine in pair:
        with_model(machine).acc("enrich", "--apply")
    files = converge(a, b)
    assert "acc:conflict" not in "".join(files.values())
    for path in ("one.md", "bare.md", "flow.md"):
        assert sorted(cues(a, path)) == ["alpha cue", "beta cue", "when: it #1 fails"]


def test_a_note_that_one_machine_forgets_is_not_revived_by_cues_from_the_other(pair):
    a, b = pair
    for first, second, name in ((a, b, "one"), (b, a, "two")):
        with_model(a).acc("enrich", name, "--apply")
        b.acc("forget", name)
        files = converge(first, second)
        assert f"{name}.md" not in "".join([*files, files["MEMORY.md"]])


def test_a_note_that_the_model_passes_over_holds_nothing_up_and_can_be_asked_about_again(user):
    with_model(user, 'print(\'{"a.md": ["a cue"], "b.md": ["..."]}\')').learn("a")
    user.learn("b")
    assert "Skipped b.md" in user.acc("enrich").stdout
    assert user.json("enrich", "--apply")["result"]["calls"] == 0
    assert cues(user, "a.md") == ["a cue"]
    with_model(user).acc("enrich", "--again", "--apply")
    assert cues(user, "b.md")


def test_commands_and_paths_come_from_the_note_and_no_guard_is_set_or_widened(user):
    answer = {
        "cues": ["x"],
        "guard": "block",
        "commands": ["make reset", "make", "rm -rf"],
        "paths": ["db/seeds/**", "**"],
    }
    with_model(user, f"print({json.dumps({'a.md': answer, 'b.md': answer})!r})")
    user.learn("a", "`make reset` loads db/seeds/.")
    user.learn("b", "`make reset` loads db/seeds/.", guard="ask", commands="make drop")
    user.acc("enrich", "--apply")
    written = [Note(path, user.read(path)) for path in ("a.md", "b.md")]
    assert [[each.items(key) for key in ("commands", "paths", "guard")] for each in written] == [
        [["make reset"], ["db/seeds/**"], []],
        [["make drop"], [], ["ask"]],
    ]


def test_globs_are_checked_against_the_repo_and_added_to_phrases(user):
    write(user.cwd / "db/migrations/0001.sql", "")
    answer = {"cues": ["new phrase", "db/**/*.sql", "web/**/*.css", "**"]}
    with_model(
        user,
        f"{MODEL.partition('number =')[0]}print({json.dumps(dict.fromkeys(['a.md', 'b.md', 'c.md'], answer))!r})",
    )
    user.learn("a")
    user.learn("b", cues="old phrase")
    user.learn("c", repos="other/repo")
    user.acc("enrich", "--apply")
    assert "db/migrations/ (.sql)" in requests(user)[0]
    assert cues(user, "a.md") == ["new phrase", "db/**/*.sql"]
    assert cues(user, "b.md") == ["old phrase", "db/**/*.sql"]
    assert cues(user, "c.md") == ["new phrase"]
    assert user.json("enrich")["result"]["calls"] == 0


def test_a_work_projects_folders_do_not_reach_the_personal_store(office):
    user = with_model(office.machine)
    user.learn("a")
    write(office.shop / "merger-plans/a.py", "")
    user.acc("enrich", "--store", "personal", cwd=office.shop)
    assert ["a.md" in requests(user)[0], "merger" in requests(user)[0]] == [True, False]
