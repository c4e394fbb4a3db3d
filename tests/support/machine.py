"""A machine is a scratch HOME with a cleared environment. Everything of ours runs on one."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from unittest import mock

from click.testing import CliRunner

PROJECT = Path(__file__).resolve().parents[2]
COMMANDS = Path(sys.executable).parent
# The git under test comes first. No other folder of the real PATH, which may hold a real client, is used.
TOOLS = Path(shutil.which("git")).parent
# These make every new repo one of another kind, as in `GIT_DEFAULT_HASH=sha256 scripts/test`.
REPO_KIND = {
    name: os.environ[name] for name in ("GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT") if name in os.environ
}


def note(name, body="", description=None, **metadata):
    lines = ["---", f"name: {name}", f"description: {description or f'About {name}'}", "metadata:"]
    lines += [f"  {key}: {value}" for key, value in {"type": "project", **metadata}.items()]
    return "\n".join([*lines, "---", "", body or f"The fact called {name}.", ""])


def line(name, hook=None):
    return f"- [{name}]({name}.md) — {hook or f'about {name}'}\n"


def fake_token():
    return "gh" + "p_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def snapshot(folder):
    found = (
        path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts
    )
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.03)


def processes_mentioning(*words):
    listing = subprocess.run(
        ["ps", "-axww", "-o", "pid=,args="], capture_output=True, text=True, errors="replace"
    )
    return [row for row in listing.stdout.splitlines() if all(word in row for word in words)]


class Machine:
    def __init__(self, folder, name):
        self.name = name
        self.home = Path(folder).resolve() / name
        self.store = self.home / "memory"
        self.settings_file = self.home / ".claude/settings.json"
        self.cwd = self.home
        self.commands = COMMANDS
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{COMMANDS}:{TOOLS}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **REPO_KIND,
        }
        write(self.home / ".config/acc-hooks/config.toml", f'[sync]\nmachine = "{name}"\n')

    def using(self, commands):
        """Run another build of ours from now on."""
        self.env["PATH"] = self.env["PATH"].replace(str(self.commands), str(commands))
        self.commands = commands
        return self

    def run(self, *command, stdin="", cwd=None, env=None, check=True):
        done = subprocess.run(
            [str(word) for word in command],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            cwd=cwd or self.cwd,
            env={**self.env, **(env or {})},
            capture_output=True,
            timeout=300,
        )
        done.stdout, done.stderr = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        assert not check or done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    def git(self, *args, cwd=None, **options):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        return self.run("git", *who, *args, cwd=cwd or self.store, **options).stdout.strip()

    def acc(self, *args, stdin="", cwd=None, env=None, check=True):
        """Run a command in this process. Only another build, or a thread, gets a process of its own."""
        if self.commands != COMMANDS or threading.current_thread() is not threading.main_thread():
            return self.run(self.commands / "acc", *args, stdin=stdin, cwd=cwd, env=env, check=check)
        from acc_hooks.cli.main import main

        words = [str(word) for word in args]
        with (
            mock.patch.dict(os.environ, {**self.env, **(env or {})}, clear=True),
            mock.patch.object(sys, "argv", ["acc", *words]),
            chdir(cwd or self.cwd),
        ):
            result = CliRunner().invoke(main, words, input=stdin, prog_name="acc", catch_exceptions=False)
        done = subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)
        assert not check or done.returncode == 0, f"{words}\n{done.stdout}\n{done.stderr}"
        return done

    def at_terminal(self, *args, typed=""):
        """What `acc` prints to a user who types this."""
        ours, theirs = pty.openpty()
        os.write(
            ours, typed.encode() + b"\x04"
        )  # Ctrl-D, so that one question too many fails and does not hang
        command = [str(word) for word in (self.commands / "acc", *args)]
        process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.cwd, env=self.env
        )
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # which is how a terminal says that its last user has gone
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        assert process.wait() == 0, shown
        return shown.decode()

    def json(self, *args, **options):
        return json.loads(self.acc(*args, "--json", **options).stdout)

    def refused(self, *args, **options):
        """The error message of a command that must fail cleanly."""
        done = self.acc(*args, check=False, **options)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        assert "bug in acc-hooks" not in done.stderr, done.stderr
        return done.stderr

    def findings(self, *args):
        return self.json("check", *args, check=False)["diagnostics"]

    def codes(self, *args):
        return sorted({found["code"] for found in self.findings(*args)})

    @property
    def settings(self):
        return json.loads(self.settings_file.read_text("utf-8-sig"))

    def change_settings(self, **values):
        write(
            self.settings_file,
            json.dumps({**(self.settings if self.settings_file.exists() else {}), **values}),
        )

    def install(self, *args):
        self.acc("install", "--store", self.store, *args)
        return self

    def adopt(self, remote=None):
        """A store as a user without `acc install` would have it."""
        self.change_settings(autoMemoryDirectory=str(self.store))
        self.git(
            *(("clone", "-q", remote) if remote else ("init", "-q", "-b", "main")), self.store, cwd=self.home
        )
        return self

    def project(self, name="shop", origin="git@example.invalid:acme/shop.git", files=()):
        """Make a code project, and work in it from now on."""
        self.cwd = self.home / "code" / name
        self.git("init", "-q", "-b", "main", self.cwd, cwd=self.home)
        if origin:
            self.git("remote", "add", "origin", origin, cwd=self.cwd)
        for path in files:
            write(self.cwd / path, "x = 1\n")
        return self.cwd

    def write(self, path, content):
        return write(self.store / path, content)

    def read(self, path="MEMORY.md"):
        return (self.store / path).read_text()

    def append(self, path, content):
        with open(self.store / path, "a") as file:
            file.write(content)

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def learn(self, name, body="", **metadata):
        self.write(f"{name}.md", note(name, body, **metadata))
        self.append("MEMORY.md", line(name))

    @contextmanager
    def entered(self):
        """Run our functions in this process, as on this machine."""
        with mock.patch.dict(os.environ, self.env, clear=True):
            yield

    def sync(self, **options):
        from acc_hooks.hosts import locate_store
        from acc_hooks.sync import api as sync_api

        with self.entered():
            return sync_api.sync(str(self.store), locate_store.settings(), sync_api.Options(**options))

    def set_in_launcher(self, variable, value):
        launcher = self.home / ".local/share/acc-hooks/hook"
        source, count = re.subn(f"(?m)^{variable}=.*", f"{variable}={value}", launcher.read_text())
        assert count == 1
        launcher.write_text(source)

    def hook_commands(self, event, settings_file=None):
        groups = json.loads((settings_file or self.settings_file).read_text())["hooks"][event]
        return [h["command"] for group in groups for h in group["hooks"] if "acc-hooks/hook" in h["command"]]

    def hook_command(self, event, settings_file=None):
        return self.hook_commands(event, settings_file)[0]

    def guard_command(self, event="PreToolUse", settings_file=None):
        return next(command for command in self.hook_commands(event, settings_file) if " guard " in command)

    def before(self, tool, tool_input, **fields):
        """The guard hook's decision on a call, or {}."""
        reply = self.hook(
            "PreToolUse", command=self.guard_command(), tool_name=tool, tool_input=tool_input, **fields
        )
        return reply.get("hookSpecificOutput", {})

    def hook(self, event, session="s1", env=None, command=None, **fields):
        """Fire the installed hook as the host does. Returns its JSON reply, or {}."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.cwd), **fields}
        done = self.run("sh", "-c", command or self.hook_command(event), stdin=json.dumps(payload), env=env)
        return json.loads(done.stdout or "{}")

    def context(self, event, **fields):
        specific = self.hook(event, **fields).get("hookSpecificOutput", {"hookEventName": event})
        assert specific["hookEventName"] == event
        return specific.get("additionalContext", "")

    def pages(self, event="SessionStart", **fields):
        """The context from each of an event's handlers, which run at once."""
        commands = self.hook_commands(event)
        with ThreadPoolExecutor(len(commands)) as pool:
            return list(pool.map(lambda command: self.context(event, command=command, **fields), commands))

    def start(self, source="startup", **fields):
        """What the first handler gives, which is all unless an index is long."""
        return self.context("SessionStart", source=source, **fields)

    def prompt(self, prompt, **fields):
        return self.context("UserPromptSubmit", prompt=prompt, **fields)

    def tool(self, name, tool_input, response="", **fields):
        call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": "t1", "tool_response": response}
        return self.context("PostToolBatch", tool_calls=[call], **fields)

    def touch(self, path, tool="Read", **fields):
        return self.tool(tool, {"file_path": str(self.cwd / path)}, **fields)

    def bash(self, command, response="", **fields):
        return self.tool("Bash", {"command": command}, response, **fields)

    def workers(self):
        return processes_mentioning("acc_hooks.session.worker", f"{self.home}/")

    def settle(self):
        """Wait for the detached workers to end."""
        time.sleep(0.05)
        wait_until(lambda: not self.workers(), 90)

    @property
    def log(self):
        file = self.home / ".local/state/acc-hooks/acc.log"
        return file.read_text() if file.exists() else ""


def bare_remote(machine, path, branch="main"):
    machine.git("init", "-q", "--bare", "-b", branch, path, cwd=machine.home)
    return path


def converge(*machines):
    """Sync everyone twice, and return the files that they then all hold."""
    for machine in machines * 2:
        outcome = machine.sync()
        assert not outcome.failure, outcome
    first, *others = (snapshot(machine.store) for machine in machines)
    assert all(other == first for other in others)
    assert not machines[0].git("log", "--merges")
    return {path: data.decode(errors="replace") for path, data in first.items()}


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def everything_in(machine, repo):
    """Every object of a repo, as text."""
    return machine.git("cat-file", "--batch-all-objects", "--batch", cwd=repo)


def codes_of(outcome):
    return [problem["code"] for problem in outcome.problems]


def old_memory(machine, project, notes, cwd=None):
    folder = machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    write(folder / "session.jsonl", '{"type":"summary"}\n' + json.dumps({"cwd": str(cwd or project)}) + "\n")
    write(folder / "memory/MEMORY.md", "# Old\n\n" + "".join(map(line, notes)))
    for name, body in notes.items():
        write(folder / f"memory/{name}.md", note(name, body))
    return folder / "memory"


RULE = "RULE-BODY It drops the staging database."


def guarded(machine, level, **keys):
    machine.learn(
        "no-reset",
        RULE,
        description="Never reset",
        type="feedback",
        guard=level,
        **(keys or {"commands": "bin/db-reset.sh"}),
    )
    return machine
