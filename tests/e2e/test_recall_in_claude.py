import json
import os
import re

import pytest

from tests.support import clients
from tests.support.machine import COMMANDS, PROJECT, line, note

ASKED = "Remember that staging is behind pgbouncer on port 6543."


@clients.needs_clients
def test_a_headless_real_client_is_reminded_and_keeps_its_answer(user):
    session = clients.claude(user, ASKED, [{"text": "THE-ANSWER"}])
    assert "If this is meant to last" in session.sent(0)
    assert (len(session.requests), session.output.strip()) == (1, "THE-ANSWER")


@clients.needs_clients
def test_an_attended_real_client_gets_one_more_turn_and_can_save_in_it(user):
    hooks = user.settings["hooks"]
    stop = hooks["Stop"][0]["hooks"][0]
    stop["command"] = f"CLAUDE_CODE_SESSION_ATTENDED=1 {stop['command']}"
    user.change_settings(hooks=hooks)
    saving = clients.call("Write", file_path=user.store / "staging.md", content=note("staging"))
    session = clients.claude(user, ASKED, [{"text": "I will."}, saving, {"text": "Saved."}])
    assert "Save a note, unless" in session.sent(1)
    assert len(session.requests) == 3
    assert (user.store / "shop/staging.md").exists()


@clients.needs_clients
@pytest.mark.parametrize("animals", [["zebra"], ["zebra", "lemur"]])
def test_why_shows_what_the_real_clients_subagents_were_given(user, animals):
    tasks = []
    for animal in animals:
        user.learn(animal, keywords=animal)
        tasks.append(
            ["Agent", {"description": "look", "prompt": f"LANE {animal}", "run_in_background": False}]
        )
    clients.claude(user, "go", [{"calls": tasks}, *[{"lane": "LANE", "text": "ok"}] * len(animals)])
    given = user.json("why")["result"]["session"]["deliveries"]
    of_subagents = [os.path.basename(item["path"]) for item in given if item["agent"]]
    assert sorted(of_subagents) == sorted(f"{animal}.md" for animal in animals)


@clients.needs_clients
def test_the_real_client_is_asked_without_tools_or_hooks(user):
    user.learn("webhooks", "Deduplicate by event id.", keywords="cues")
    reply = {"text": json.dumps({"webhooks.md": {"cues": ["customer charged twice", "double billing"]}})}
    session = clients.run(user, [COMMANDS / "acc", "enrich", "--apply"], [reply])
    (request,) = session.requests
    assert not request["body"].get("tools")
    assert session.sent(0).count("Deduplicate by event id.") == 1
    assert "webhooks.md" in user.prompt("the customer was charged twice")


ROW = "| Domain | Index | Load when |\n|---|---|---|\n| shop | [shop](shop/MEMORY.md) | repo:acme/shop |\n"


def fill(machine, count, hook="x" * 95):
    machine.write("MEMORY.md", ROW)
    machine.write("shop/MEMORY.md", "# Shop\n" + "".join(line(f"n{n:03}", hook) for n in range(count)))


def numbers_in(*texts):
    return sorted(int(number) for number in re.findall(r"\[n(\d+)\]\(", "\n".join(texts)))


@clients.needs_clients
@pytest.mark.parametrize("as_plugin", [False, True])
def test_the_real_client_shows_the_model_every_line_once(fresh, as_plugin):
    arguments = ("--plugin-dir", PROJECT) if as_plugin else ()
    (fresh.adopt if as_plugin else fresh.install)().project()
    fill(fresh, 199, "x" * 103)
    task = ["Agent", {"description": "look", "prompt": "LANE-A", "run_in_background": False}]
    session = clients.claude(
        fresh, "hello", [{"calls": [task]}, {"lane": "LANE-A", "text": "ok"}], *arguments
    )
    assert numbers_in(session.sent(0)) == list(range(199))
    assert numbers_in(session.sent(0, "LANE-A")) == list(range(199))


CUES = "customer charged twice; duplicate payment; double billing"


WEBHOOKS = "Stripe retries a webhook for three days, so the handler must deduplicate by event id."


def named(context):
    return re.findall(r"/([\w-]+)\.md \(personal note", context)


@clients.needs_clients
@pytest.mark.parametrize("cues", [CUES, f"[{CUES.replace(';', ',')}]"])
def test_cues_survive_the_real_clients_rewriting(user, cues):
    content = f"---\nname: webhooks\ndescription: Webhooks\ncues: {cues}\n---\n\n{WEBHOOKS}\n"
    session = clients.claude(
        user, "save", [clients.call("Write", file_path=user.store / "webhooks.md", content=content)]
    )
    assert "`cues`" in session.sent(0)
    assert "originSessionId" in user.read("shop/webhooks.md")
    assert named(user.prompt("a customer says that they were charged twice")) == ["webhooks"]


def test_a_note_comes_again_after_esc_and_after_a_rewind(user):
    user.learn("quokka", "QUOKKA-BODY", keywords="quokka")
    user.learn("wombat", "WOMBAT-BODY", keywords="wombat")
    script = [{"text": "ONE"}, {"text": "never seen", "delay": 8}, {"text": "TWO"}, {"text": "THREE"}]
    keys = [
        ["ONE", "about quokka", "\r"],
        ["Recalled", "\x1b", " again", "\r"],
        ["TWO", "about wombat", "\r"],
        ["THREE", "/rewind", "\r", "\x1b[A", "\r", "\r", "", "\r"],
    ]
    last = clients.claude_at_terminal(user, "hello", script, keys).sent()
    assert "THREE" not in last
    assert [last.count("QUOKKA-BODY"), last.count("WOMBAT-BODY")] == [1, 1]
