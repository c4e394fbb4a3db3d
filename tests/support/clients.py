"""The real agent clients, from npm, run with a dummy key against a scripted model."""

import functools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.machine import PROJECT, write

INSTALLED = PROJECT / ".clients/node_modules/.bin"
NODE = shutil.which("node")
DUMMY_KEY = "dummy-key-for-the-mock"
needs_clients = pytest.mark.skipif(
    not (NODE and shutil.which("tmux") and (INSTALLED / "claude").exists()),
    reason="the real clients need Node and tmux; scripts/test installs them",
)


@functools.cache
def _sealing():
    """Where the system allows it, a client gets a network namespace with nothing but loopback."""
    for command in (["unshare", "-n"], ["unshare", "-rn"]):
        if shutil.which("unshare") and not subprocess.run([*command, "true"], capture_output=True).returncode:
            return command
    return []


@functools.cache
def own_process_table():
    """Runs a command as the first process of a PID namespace, whose end kills all that it started."""
    for user in ([], ["--map-root-user"]):
        command = ["unshare", *user, "--pid", "--fork", "--mount-proc"]
        if shutil.which("unshare") and not subprocess.run([*command, "true"], capture_output=True).returncode:
            return command
    return []


needs_namespaces = pytest.mark.skipif(not own_process_table(), reason="this system allows no namespaces")
needs_sandbox = pytest.mark.skipif(
    not (shutil.which("bwrap") and shutil.which("socat")), reason="the sandbox needs bubblewrap and socat"
)


def _strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


class Session:
    def __init__(self, report):
        self.status = report["status"]
        self.output = report["output"]
        self.requests = report["requests"]

    def sent(self, turn=-1, lane=None):
        """All the text of one request to the model."""
        bodies = [request["body"] for request in self.requests if request["lane"] == lane]
        # A request without tools is a side one, as for the session's title.
        body = ([each for each in bodies if each.get("tools")] or bodies)[turn]
        return "\n".join(_strings({key: value for key, value in body.items() if key != "tools"}))


def run(machine, command, script=(), env=None, check=True, keys=(), files=None):
    environment = {
        **machine.env,
        "PATH": f"{machine.env['PATH']}:{INSTALLED}:{Path(NODE).parent}",
        "SHELL": "/bin/bash",
        "TMPDIR": str(write(machine.home / "tmp/.keep", "").parent),
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": "@URL@",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **(env or {}),
    }
    job = {
        "command": [str(word) for word in command],
        "env": environment,
        "cwd": str(machine.cwd),
        "script": script,
        "keys": keys,
        "files": files or {},
    }
    runner = [
        *_sealing(),
        sys.executable,
        Path(__file__).with_name("sealed_run.py"),
        *["--sealed"] * bool(_sealing()),
    ]
    session = Session(json.loads(machine.run(*runner, stdin=json.dumps(job)).stdout))
    assert not check or session.status == 0, session.output
    machine.settle()
    return session


def claude(machine, prompt, script=(), *args, **options):
    """It has the default permissions, and those rules that the test has given its user."""
    return run(machine, [INSTALLED / "claude", "-p", prompt, *args], script, **options)


def claude_at_terminal(machine, prompt, script, answers, *args):
    """Each of the `answers` is text to wait for, and the keys to press then."""
    first_run = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
        "projects": {str(machine.cwd): {"hasTrustDialogAccepted": True}},
    }
    write(machine.home / ".claude.json", json.dumps(first_run))
    keys = [*answers, ["ALL-SAID", "/exit", "\r"]]
    steps = [*script, {"text": "ALL-SAID"}]
    return run(
        machine, [INSTALLED / "claude", prompt, *args], steps, env={"TERM": "xterm-256color"}, keys=keys
    )


def codex(machine, prompt, script=(), *args):
    config = 'model="mock"\nmodel_provider="mock"\nmodel_providers.mock={name="mock",base_url="@URL@/v1"}\n'
    files = {str(machine.home / ".codex/config.toml"): config}
    return run(machine, [INSTALLED / "codex", "exec", *args, prompt], script, files=files)


def gemini(machine, prompt, script=(), *args):
    file = machine.home / ".gemini/settings.json"
    offline = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    write(file, json.dumps({**json.loads(file.read_text()), **offline}))
    command = [INSTALLED / "gemini", "--skip-trust", "-m", "gemini-2.5-flash", *args, "-p", prompt]
    return run(machine, command, script, {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": "@URL@"})


def copilot(machine, prompt, script=(), *args):
    offline = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": "@URL@",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_MODEL": "claude-sonnet-4.5",
    }
    # The scratch HOME is under the temporary folder, which it would otherwise open without asking.
    command = [INSTALLED / "copilot", "--disallow-temp-dir", *args, "-p", prompt]
    return run(machine, command, script, offline)


def opencode(machine, prompt, script=(), *args):
    provider = {"anthropic": {"options": {"baseURL": "@URL@/v1", "apiKey": DUMMY_KEY}}}
    offline = {
        "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": provider, "model": "anthropic/claude-sonnet-4-5"}),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",
    }
    return run(machine, [INSTALLED / "opencode", "run", "--title", "test", *args, prompt], script, offline)


def call(tool, lane=None, **arguments):
    return {
        "calls": [[tool, {key: str(v) if isinstance(v, Path) else v for key, v in arguments.items()}]],
        **({"lane": lane} if lane else {}),
    }
