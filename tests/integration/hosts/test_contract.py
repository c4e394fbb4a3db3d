"""What every host's adapter must do, on payloads that were recorded from its real client."""

import json
from pathlib import Path

import pytest

from acc_hooks.hosts import registry
from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, Reply
from acc_hooks.hosts.events import Event
from tests.support.machine import PROJECT, bare_remote

RECORDED_IN = "/home/dev/project"


ERROR = "Error: zebra_export failed with ECONNRESET"


# The tool, and its response when the command fails.
FAILED_COMMANDS = {
    "claude": ("Bash", f"Exit code 1\n{ERROR}"),
    "codex": ("Bash", f"{ERROR}\n"),
    "gemini": ("run_shell_command", {"llmContent": f"Output: {ERROR}\nExit Code: 1\nProcess Group PGID: 7"}),
    "copilot": ("Bash", f"{ERROR}\n<shellId: 0 completed with exit code 1>"),
    "opencode": ("bash", f"Exit code 1\n{ERROR}"),
}


@pytest.fixture(params=registry.HOSTS)
def host(request):
    return registry.HOSTS[request.param]


def recorded(host, name, project=RECORDED_IN):
    source = (PROJECT / f"tests/payloads/{host.name}.json").read_text()
    return json.loads(source.replace(RECORDED_IN, str(project)))[name]


def after_command(host, command, tool, response):
    payload = recorded(host, "after_read")
    call = payload.get("tool_calls", [payload])[0]
    call.update(tool_name=tool, tool_input={"command": command}, tool_response=response)
    return Event(payload, host.name).calls[0]


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("start", START),
        ("prompt", PROMPT),
        ("before_tool", TOOLS),
        ("after_read", TOOLS),
        ("stop", STOP),
        ("end", STOP),
    ],
)
def test_each_event_is_read_as_its_moment(host, name, moment):
    payload = recorded(host, name)
    event = Event(payload, host.name)
    assert registry.moment_of(event.name) == moment
    assert event.session == payload["session_id"]
    assert event.folder == payload["cwd"]
    assert event.is_before_tool == (name == "before_tool")
    assert event.ends_session == (name == "end")


def test_a_command_that_names_no_host_is_claude_codes_whatever_the_payload(host):
    assert Event(recorded(host, "prompt")).host == "claude"


def test_a_failed_command_yields_its_output(host):
    assert ERROR in after_command(host, "make export", *FAILED_COMMANDS[host.name]).error


def test_a_file_that_only_mentions_an_error_is_no_failure(host):
    tool, _ = FAILED_COMMANDS[host.name]
    assert after_command(host, "cat export.log", tool, ERROR).error == ""


def test_a_call_can_be_refused_before_it_runs(host):
    event = Event(recorded(host, "before_tool"), host.name)
    answer = host.render(event.name, Reply(refusal="Use the staging database."))
    decision = answer.get("hookSpecificOutput", answer)
    assert "deny" in decision.values()
    assert "Use the staging database." in decision.values()


def test_an_empty_reply_prints_nothing(host):
    assert host.render(Event(recorded(host, "prompt"), host.name).name, Reply()) == {}


def test_a_whole_session_through_the_installed_hooks(host, fresh):
    remote = bare_remote(fresh, fresh.home / "remote.git")
    project = fresh.install("--host", host.name, "--remote", remote).project(files=["a.py", "src/a.py"])
    fresh.learn("zebra", "Zebra exports run nightly.", keywords="zebra")
    fresh.learn("cents", "Totals are in cents.", paths='"**/a.py"')
    with fresh.entered():
        settings_file = Path(host.settings_file)

    def fire(name, **changes):
        payload = recorded(host, name, project) | changes
        command = fresh.hook_command(payload["hook_event_name"], settings_file)
        return fresh.run("sh", "-c", command, stdin=json.dumps(payload)).stdout

    assert "Memory (acc-hooks)" in fire("start")
    assert "Zebra exports run nightly." in fire("prompt", prompt="look at zebra")
    assert "Totals are in cents." in fire("after_read")
    fresh.learn("last")
    fire("stop")
    fire("end")
    fresh.settle()
    assert "last.md" in fresh.git("ls-tree", "--name-only", "main", cwd=remote)
