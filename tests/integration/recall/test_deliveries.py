"""What the model reads of a recalled note, and what the person sees of it."""

import os
import time

import pytest

from tests.support.machine import note, script, write

CHANGED = "Cites files that have changed since: cart/total.py."


def test_the_fact_comes_first_and_is_not_said_twice(user):
    user.acc("remember", "Staging is on port 6543. Ask first.", "--name", "staging", "--keywords", "zebra")
    _, _, fact, source = user.prompt("zebra").splitlines()
    assert fact == "Staging is on port 6543. Ask first."
    assert source.startswith(f"Source: {user.store}/staging.md (personal note")


def test_what_the_user_said_is_not_hedged(user):
    user.learn("tabs", type="feedback", keywords="tabs")
    user.learn("role", type="User", keywords="role")
    user.write("feedback_tone.md", "---\nkeywords: tone\n---\nBe brief.\n")
    user.learn("reset", type="project", keywords="reset", commands="make reset", guard="block")
    user.learn("port", type="project", keywords="port")
    write(user.cwd / ".agents/memory/theirs.md", note("theirs", type="user", keywords="theirs"))
    words = ("tabs", "role", "tone", "reset", "port", "theirs")
    contexts = {word: user.prompt(word) for word in words}
    assert all(contexts.values())
    assert [word for word in words if "verify" in contexts[word]] == ["port", "theirs"]
    assert "verify" not in user.acc("show", "tabs").stdout


@pytest.fixture
def citing(user):
    """A note of 2021 cites a file that was committed in 2020, and checked out just now."""
    write(user.cwd / "cart/total.py", "CENTS = True\n")
    commit(user, "2020-01-01T00:00:00Z")
    user.learn("cents", "Totals in cart/total.py are cents.", keywords="zebra", modified="2021-01-01")
    return user


def commit(machine, date):
    machine.git("add", "-A", cwd=machine.cwd)
    machine.git("commit", "-m", "work", "--date", date, cwd=machine.cwd)


def recall(machine, *, with_git=True):
    """What a new session gets. Without git, running it is an error."""
    trace = machine.home / "git-ran"
    env = {}
    if not with_git:
        env["PATH"] = f"{script(machine.home / 'trap/git', f'touch {trace}').parent}:{machine.env['PATH']}"
    context = machine.prompt("zebra", session=os.urandom(4).hex(), env=env)
    assert "cents.md" in context
    assert not trace.exists()
    return context


def test_a_file_that_was_only_cloned_or_saved_again_has_not_changed(citing):
    assert CHANGED not in recall(citing)
    assert CHANGED not in recall(citing, with_git=False)
    write(citing.cwd / "cart/total.py", "CENTS = True\n")
    assert CHANGED not in recall(citing)


def test_an_edit_is_flagged_until_the_note_is_verified(citing):
    recall(citing)
    write(citing.cwd / "cart/total.py", "CENTS = False\n")
    assert CHANGED in recall(citing)
    assert CHANGED in recall(citing, with_git=False)
    citing.acc("verify", "cents")
    assert CHANGED not in recall(citing, with_git=False)
    time.sleep(0.02)
    write(citing.cwd / "cart/total.py", "CENTS = None\n")
    assert CHANGED in recall(citing)


@pytest.mark.parametrize(
    ("date", "is_flagged"), [("2020-06-01T00:00:00Z", False), ("2022-01-01T00:00:00Z", True)]
)
def test_a_pulled_change_counts_from_its_commit(citing, date, is_flagged):
    write(citing.cwd / "cart/total.py", "CENTS = False\n")
    commit(citing, date)
    assert (CHANGED in recall(citing)) == is_flagged
    assert (CHANGED in recall(citing, with_git=False)) == is_flagged


def test_a_shallow_clone_does_not_make_every_file_look_changed(citing):
    write(citing.cwd / "other.py", "")
    commit(citing, "2022-01-01T00:00:00Z")
    shallow = citing.home / "shallow"
    citing.git("clone", "-q", "--depth=1", f"file://{citing.cwd}", shallow, cwd=citing.home)
    citing.cwd = shallow
    assert CHANGED not in recall(citing)


def test_one_line_tells_the_user_what_was_recalled(user):
    user.learn("zebra", keywords="zebra")
    user.learn("tax", paths="billing/**")
    read = [{"tool_name": "Read", "tool_input": {"file_path": f"{user.cwd}/billing/a.py"}}]
    assert user.hook("UserPromptSubmit", prompt="zebra")["systemMessage"] == "acc-hooks: Recalled zebra"
    assert user.hook("PostToolBatch", tool_calls=read)["systemMessage"] == "acc-hooks: Recalled tax"
    assert user.hook("UserPromptSubmit", prompt="zebra") == {}
    user.acc("config", "set", "recall.announce", "false")
    assert list(user.hook("UserPromptSubmit", prompt="zebra", session="s2")) == ["hookSpecificOutput"]


def test_why_lists_each_delivery_of_the_latest_session_in_this_project(user):
    assert "No session is on record" in user.acc("why").stdout
    user.learn("zebra", keywords="zebra")
    user.learn("tax", paths="billing/**")
    user.learn("export", "The quokka exporter drops wombat rows.")
    user.prompt("zebra", session="earlier")
    user.start(session="abcdef")
    context = user.prompt("zebra", session="abcdef")
    user.start("compact", session="abcdef")
    user.prompt("quokka exporter wombat rows", session="abcdef")
    user.touch("billing/a.py", session="abcdef", agent_id="a1", agent_type="Explore")
    shop = user.cwd
    user.project("blog", None)
    user.prompt("zebra", session="elsewhere")

    session = user.json("why", cwd=shop / ".git/..")["result"]["session"]
    notes = [item for item in session["deliveries"] if item["kind"] == "personal note"]
    assert session["id"] == "abcdef"
    assert [(os.path.basename(item["path"]), item["trigger"], item["agent"]) for item in notes] == [
        ("zebra.md", 'the keyword "zebra" came up', ""),
        ("export.md", "it matches the prompt", ""),
        ("tax.md", "`billing/**` covers billing/a.py", "Explore a1"),
    ]
    assert notes[0]["chars"] == len(context.partition("\n\n")[2])
    assert "Subagent Explore a1:" in user.acc("why", "--session", "abc").stdout
    assert "Several sessions" in user.refused("why", "--session", "e")
    assert "no record" in user.refused("why", "--session", "../nope")
