"""What a newcomer meets first: the help, a bare `acc`, and the agent's guidance."""

import re

from tests.support.machine import fake_token


def listed(machine, *words):
    return re.findall(r"(?m)^  ([a-z]+)  ", machine.acc(*words).stdout)


def test_help_lists_a_dozen_commands_and_those_of_the_stores_in_use(user):
    everyday = listed(user, "--help")
    assert len(everyday) == 12
    assert len(listed(user, "--all")) == len(listed(user, "--help", "--all")) == 34
    user.acc("node", "init")
    user.acc("plan", "init")
    assert listed(user, "-h") == [*everyday, "node", "plan"]
    user.acc("init")
    assert "memory" in listed(user, "--help")


def test_a_bare_acc_gives_the_one_next_step_until_there_is_none(fresh, remote):
    def next_step():
        return "".join(re.findall(r"(?m)^Next: (.*)", fresh.acc().stdout))

    assert next_step().startswith("`acc install` ")
    fresh.install()
    assert "acc install --remote URL" in next_step()
    fresh.install("--remote", remote)
    fresh.learn("key", fake_token())
    assert "Remove it from the file" in next_step()
    fresh.write("key.md", "It is in the vault.")
    assert "acc-sync" in next_step()
    fresh.sync()
    assert next_step() == ""
    assert "Personal store: ~/memory (1 note)" in fresh.acc().stdout


def test_the_agent_is_given_one_way_to_save_and_only_the_stores_that_apply(user):
    user.acc("store", "add", "team")
    user.acc("store", "add", "client", "--repos", "client/*")
    plain = user.start(session="plain")
    assert re.findall(r"write a Markdown file in (\S+)/,", plain) == [str(user.store)]
    assert [word for word in ("client", ".agents", ".acc-memory", "Plans") if word in plain] == []
    user.acc("node", "init")
    user.acc("init")
    user.acc("plan", "init")
    guidance = user.start(session="all").split("\n\n")[0]
    assert [word in guidance for word in (".agents", ".acc-memory", "Plans", "`acc ")] == [
        True,
        True,
        True,
        False,
    ]
    assert len(guidance.replace(str(user.home), "~")) < 700
