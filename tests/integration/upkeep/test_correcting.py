"""The agent corrects, renames and removes notes with its own tools, and a running session hears of changes."""

import pytest

from tests.integration.recall.test_ranking import in_full
from tests.support.machine import converge, fake_token, note


def after(user, tool, response="", **tool_input):
    """What the agent and the user are told after a call."""
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "t1", "tool_response": response}
    reply = user.hook("PostToolBatch", tool_calls=[call])
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")


def run(user, command):
    user.run("sh", "-c", command)
    return after(user, "Bash", command=command)


def replace(user, path, old, new):
    user.edit(path, old, new)
    return after(user, "Edit", file_path=str(user.store / path), old_string=old, new_string=new)


@pytest.fixture
def noted(user):
    user.acc(
        "remember",
        "# Pool of 25\nThe pool has 25 connections.",
        "--name",
        "pool",
        "--description",
        "Pool size is 25",
    )
    user.acc("remember", "See [[pool]], and [the size](pool.md#size).", "--name", "other")
    user.sync()
    return user


def test_an_edit_is_told_what_still_says_the_old_value_and_the_line_follows_the_description(noted):
    told, shown = replace(noted, "pool.md", "has 25", "has 50")
    assert "its description still has 25, and its heading still has 25, and its line in" in told
    assert shown == "acc-hooks: Corrected ~/memory/pool.md"
    replace(noted, "pool.md", "size is 25", "size is 50")
    assert "(pool.md) — Pool size is 50\n" in noted.read()


def test_an_addition_outdates_nothing(noted):
    assert replace(noted, "pool.md", "connections.", "connections, of which 5 are idle.")[0] == ""


@pytest.mark.parametrize(
    "command", ["rm ~/memory/pool.md", "cd ~/memory && rm p*.md", "find ~/memory -name 'pool*' -delete"]
)
def test_a_removed_notes_line_goes(noted, command):
    told, shown = run(noted, command)
    assert "(pool.md) —" not in noted.read()
    assert "(other.md)" in noted.read()
    assert "still link to it: other.md" in told
    assert shown == "acc-hooks: Removed ~/memory/pool.md"


def test_a_line_that_was_written_before_its_note_stays(noted):
    noted.append("MEMORY.md", "- [Soon](soon.md) — comes next\n")
    run(noted, "rm ~/memory/pool.md")
    assert ["(soon.md)" in noted.read(), "(pool.md) —" in noted.read()] == [True, False]


def test_a_renamed_notes_line_and_links_follow(noted):
    noted.edit("pool.md", "name: pool", "name: db-pool")
    _, shown = run(noted, "mv ~/memory/pool.md ~/memory/db-pool.md")
    assert "(db-pool.md) — Pool size is 25" in noted.read()
    assert "[[db-pool]], and [the size](db-pool.md#size)" in noted.read("other.md")
    assert shown == "acc-hooks: Renamed ~/memory/pool.md to db-pool.md"
    assert noted.codes() == []


def test_a_note_that_is_sought_at_its_old_path_is_corrected_where_it_is(user):
    user.acc("remember", "The port is 5432.", "--name", "port", "--domain", "shop")
    old_path = str(user.store / "port.md")
    told, _ = after(user, "Read", "<tool_use_error>File does not exist.</tool_use_error>", file_path=old_path)
    assert f"That note is {user.store}/shop/port.md" in told
    content = note("port", "Connect through the pooler on 6543.")
    user.write("port.md", content)
    after(user, "Write", file_path=old_path, content=content)
    assert [file.name for file in user.store.rglob("port*")] == ["port.md"]
    assert "6543" in user.read("shop/port.md")


@pytest.mark.parametrize(
    ("name", "body", "why"),
    [("local-a", "x", "git ignores it"), ("b", fake_token(), "it holds a secret")],
    ids=["ignored", "secret"],
)
def test_a_note_that_will_not_sync_is_not_just_called_saved(user, name, body, why):
    user.write(".gitignore", "local-*\n")
    file = user.write(f"{name}.md", note(name, body, type="feedback"))
    assert after(user, "Write", file_path=str(file))[1].endswith(f"It stays on this machine, because {why}.")


def test_a_session_hears_once_of_what_another_machine_corrects_or_forgets(pair):
    a, b = pair
    for name in ("one", "two", "three"):
        a.acc("edit", name, "--keywords", "quokka")
    converge(a, b)
    b.install().project()
    assert len(in_full(b.prompt("quokka"))) == 3
    a.acc("edit", "one", "--text", "THE TRUTH")
    a.acc("forget", "two")
    a.acc("edit", "three", "--cues", "a cue", "--domain", "moved")
    converge(a, b)
    heard = b.bash("true")
    assert "THE TRUTH" in heard
    assert "two.md (personal note, dated just now; it has been forgotten" in heard
    assert "three" not in heard
    assert b.prompt("go on") == ""


def test_a_session_hears_that_a_note_was_superseded_but_not_of_its_own_edit(user):
    user.learn("old", keywords="quokka")
    user.sync()
    user.prompt("quokka")
    assert "since you were given" not in replace(user, "old.md", "The fact", "A fact")[0] + user.prompt(
        "go on"
    )
    user.learn("new", supersedes="old")
    assert "it has been superseded" in user.prompt("go on")


def test_what_is_nested_under_a_removed_notes_line_stays(noted):
    noted.edit("MEMORY.md", "Pool size is 25\n", "Pool size is 25\n  - A rule of its own\n")
    run(noted, "rm ~/memory/pool.md")
    assert ["A rule of its own" in noted.read(), "Pool size" in noted.read()] == [True, False]


def test_a_move_into_an_ignored_folder_puts_its_name_in_no_pushed_note(noted):
    noted.write(".gitignore", "private/\n")
    told, _ = run(noted, "cd ~/memory && mkdir private && for f in pool; do mv $f.md private/hush.md; done")
    assert "private/hush.md. These notes still link to it: other.md" in told
    assert "hush" not in noted.read("other.md")
