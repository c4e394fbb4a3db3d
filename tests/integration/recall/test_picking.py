"""With `recall.ask_model`, a model picks notes in the background."""

import json

import pytest

from tests.integration.recall.test_ranking import in_full
from tests.integration.stores.test_enrich import requests, with_model
from tests.support.machine import fake_token, processes_mentioning, wait_until, write

MODEL = """
import json, pathlib, sys, time
home = pathlib.Path.home()
with open(home / "requests", "a") as log:
    print(json.dumps(sys.stdin.read()), file=log)
while (home / "pause").exists():
    time.sleep(0.02)
print((home / "reply").read_text())
"""


@pytest.fixture
def asking(user):
    with_model(user, MODEL).acc("config", "set", "recall.ask_model", "true")
    for name in ("colours", "second", "third"):
        user.learn(name, f"BODY of {name}")
    write(user.home / "requests", "")
    reply(user, "colours.md")
    user.start()
    return user


def reply(user, *names):
    write(user.home / "reply", json.dumps({"notes": names}))


def answered(user):
    wait_until(
        lambda: (
            not any(
                json.loads(file.read_text())["asked_at"]
                for file in user.home.glob(".local/state/acc-hooks/picks/[!.]*")
            )
        )
    )


def ask(user, prompt="make the banner wider", **fields):
    context = user.prompt(prompt, **fields)
    answered(user)
    return context


def test_the_prompt_hook_does_not_wait_and_the_next_hook_brings_two_picks_in_full(asking):
    reply(asking, "unknown.md", "../x.md", "colours.md", "second.md", "third.md")
    write(asking.home / "pause", "")
    assert asking.prompt("make the banner wider") + asking.touch("a.txt") == ""
    (asking.home / "pause").unlink()
    answered(asking)
    assert in_full(asking.touch("b.txt")) == ["colours", "second"]
    assert asking.touch("c.txt") == ""
    assert "A model picked ~/memory/colours.md, ~/memory/second.md." in asking.acc("why").stdout


def test_the_first_command_brings_the_picks_and_a_slow_model_holds_up_no_second_one(asking):
    ask(asking)
    assert in_full(asking.before("Bash", {"command": "make"})["additionalContext"]) == ["colours"]
    write(asking.home / "pause", "")
    asking.prompt("now the footer, please")
    assert asking.before("Bash", {"command": "make"}) == {}
    assert not list(asking.home.glob(".local/state/acc-hooks/picks/*"))
    (asking.home / "pause").unlink()
    wait_until(lambda: not processes_mentioning(f"{asking.home}/model.py"))


def test_nothing_that_may_not_leave_is_sent(asking):
    asking.write(".gitignore", "ignored.md\n")
    asking.learn("ignored")
    asking.learn("elsewhere", repos="other/repo")
    asking.learn("leaky", fake_token())
    ask(asking, f"the banner needs {fake_token()}")
    (request,) = requests(asking)
    assert "colours.md: About colours" in request
    assert "the banner needs" in request
    assert [word for word in ("ignored", "elsewhere", "leaky", "BODY", fake_token()) if word in request] == []


def test_going_on_and_prompts_past_the_daily_cap_cost_no_call(asking):
    asking.acc("config", "set", "recall.model_calls_per_day", "2")
    for prompt in (
        "go on",
        "yes, please continue",
        "looks good",
        "fix the tests",
        "kafka?",
        "and the banner",
    ):
        ask(asking, prompt)
    assert [request.split("<request>")[1].split("\n")[1] for request in requests(asking)] == [
        "fix the tests",
        "kafka?",
    ]


def test_a_long_index_is_shortlisted(asking):
    asking.learn("quokka", modified="2001-01-01")
    for number in range(300):
        asking.learn(f"n{number}")
    asking.acc("list")
    ask(asking, "feed the quokka")
    (request,) = requests(asking)
    assert "quokka.md" in request
    assert request.count(".md: ") == 150


def test_words_still_work_while_the_model_fails_and_doctor_tells(asking):
    write(asking.home / "reply", "Sorry.")
    asking.learn("pool", keywords="pgbouncer")
    for number in range(3):
        assert "failed" not in asking.acc("doctor", check=False).stdout
        assert in_full(ask(asking, "restart pgbouncer", session=f"s{number}")) == ["pool"]
    assert "failed 3 times in a row" in asking.acc("doctor", check=False).stdout
    reply(asking)
    ask(asking)
    assert "failed" not in asking.acc("doctor", check=False).stdout


def test_install_offers_it_once_with_its_cost(fresh):
    assert "input tokens a prompt" in fresh.at_terminal("install", typed="\n")
    assert fresh.acc("config", "get", "recall.ask_model").stdout == "false\n"
    assert "tokens" not in fresh.at_terminal("install")
