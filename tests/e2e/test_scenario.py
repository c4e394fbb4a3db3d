"""One scenario, on every real client."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pytest

from tests.support import clients
from tests.support.clients import call
from tests.support.machine import note, script

pytestmark = clients.needs_clients


TRUSTED = "--dangerously-bypass-hook-trust"  # Codex's switch for scripted runs. The product never passes it.


class Client(NamedTuple):
    start: Callable
    options: tuple
    resume: tuple
    read: Callable
    write: Callable
    shell: Callable
    delegate: Callable | None = None


def patch(path, content):
    added = "".join(f"+{line}\n" for line in content.splitlines())
    return call(
        "exec_command",
        cmd=f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\nEOF",
    )


CLIENTS = {
    "claude": Client(
        clients.claude,
        (),
        ("--continue",),
        lambda path, **lane: call("Read", file_path=path, **lane),
        lambda path, content: call("Write", file_path=path, content=content),
        lambda line: call("Bash", command=line),
    ),
    "codex": Client(
        clients.codex,
        (TRUSTED, "--sandbox", "workspace-write"),
        ("resume", "--last"),
        lambda path: call("exec_command", cmd=f"cat {path}"),
        patch,
        lambda line: call("exec_command", cmd=line),
    ),
    "gemini": Client(
        clients.gemini,
        ("--approval-mode", "yolo"),  # for the shell
        ("--resume", "latest"),
        lambda path: call("read_file", file_path=path),
        lambda path, content: call("write_file", file_path=path, content=content),
        lambda line: call("run_shell_command", command=line),
    ),
    "copilot": Client(
        clients.copilot,
        ("--allow-tool", "shell"),
        ("--continue",),
        lambda path, **lane: call("view", path=path, **lane),
        lambda path, content: call("create", path=path, file_text=content),
        lambda line: call("bash", command=line, description="run"),
        lambda task: call(
            "task", description="d", prompt=task, agent_type="general-purpose", name="n", mode="sync"
        ),
    ),
    "opencode": Client(
        clients.opencode,
        (),
        ("--continue",),
        lambda path, **lane: call("read", filePath=path, **lane),
        lambda path, content: call("write", filePath=path, content=content),
        lambda line: call("bash", command=line),
        lambda task: call("task", description="d", prompt=task, subagent_type="general"),
    ),
}


def prepared(machine, host, remote):
    machine.install("--host", host, "--remote", remote, "--repos", "acme/*").project(files=["billing/tax.py"])
    machine.learn("zebra", "BY-PROMPT", keywords="zebra")
    machine.learn("tax", "BY-FILE", paths="billing/**")
    machine.learn("pointed", "BY-POINTER", recall="triggers")
    machine.learn("no-reset", "BY-GUARD", commands="touch reset", guard="block", recall="triggers")
    return machine


@pytest.mark.parametrize("host", CLIENTS)
def test_a_session_and_its_resumption(fresh, remote, host):
    client = CLIENTS[host]
    machine = prepared(fresh, host, remote)
    folder = machine.store
    if host == "gemini":  # which is pointed at copies
        folder = re.search(
            r"index: (/\S+)/MEMORY", client.start(machine, "hello", (), *client.options).sent(0)
        )[1]
    steps = [
        client.read(machine.cwd / "billing/tax.py"),
        client.read(f"{folder}/pointed.md"),
        client.shell("touch reset"),
    ]
    first = client.start(machine, "FIRST-PROMPT on the zebra", steps, *client.options)
    marks = ("(zebra.md)", "BY-PROMPT", "BY-FILE", "BY-POINTER", "BY-GUARD")
    assert [first.sent(0).count(mark) for mark in marks] == [1, 1, 0, 0, 0]
    assert [mark for mark in marks if mark not in first.sent()] == []
    assert not (machine.cwd / "reset").exists()

    inbox = re.search(r"(/\S+/\.acc-inbox-\w+)/", first.sent(0))
    folder = inbox[1] if inbox else machine.store
    steps = [
        client.shell(f"mkdir -p {folder}"),
        client.write(f"{folder}/ports.md", note("ports", "SAVED-FACT")),
    ]
    resumed = client.start(machine, "save it", steps, *client.options, *client.resume)
    assert [resumed.sent(0).count(mark) for mark in ("(zebra.md)", "Memory (acc-hooks).")] == [1, 1]
    assert "FIRST-PROMPT" in resumed.sent(0)
    assert "SAVED-FACT" in machine.git("grep", "-h", "", "main", cwd=remote)
    assert "failed" not in machine.acc("doctor").stdout


@pytest.mark.parametrize("host", [host for host in CLIENTS if CLIENTS[host].delegate])
def test_a_subagent_gets_the_index_and_its_own_notes(fresh, remote, host):
    client = CLIENTS[host]
    machine = prepared(fresh, host, remote)
    steps = [client.delegate("SUBTASK"), client.read(machine.cwd / "billing/tax.py", lane="SUBTASK")]
    session = client.start(machine, "delegate", steps, *client.options)
    sent = session.sent(lane="SUBTASK")
    assert [sent.count(mark) for mark in ("(zebra.md)", "BY-PROMPT", "BY-FILE")] == [1, 0, 1]
    assert "BY-FILE" not in session.sent()


@pytest.mark.parametrize("host", ["gemini", "opencode"])
def test_a_host_is_let_into_only_what_applies_to_its_project(office, remote, host):
    client = CLIENTS[host]
    machine = office.machine.install("--host", host)
    machine.acc("plan", "init", cwd=office.shop)
    machine.acc("plan", "new", "JOBPLAN-1", cwd=office.shop)
    machine.acc("remember", "JOB-BODY", "--name", "job-fact", "--description", "A fact", cwd=office.shop)
    machine.acc("remember", "Other.", "--name", "job-elsewhere", "--domain", "lib", cwd=office.lib)
    reading = [client.read(office.work / "job-fact.md")]
    at_home = client.start(machine, "go", reading, *client.options)
    assert "Memory (acc-hooks)" in at_home.sent(0)
    assert re.findall(r"JOBPLAN|job-fact|job-elsewhere", at_home.sent(0)) == []
    assert "JOB-BODY" not in at_home.sent()

    machine.cwd = office.shop
    folder = re.search(
        r"Work memory index: (/\S+)/MEMORY", client.start(machine, "go", (), *client.options).sent(0)
    )[1]
    assert (
        "JOB-BODY"
        in client.start(machine, "go", [client.read(f"{folder}/job-fact.md")], *client.options).sent()
    )


PICK = {"lane": "Pick the notes that it should read first", "text": '{"notes": ["pointed-at.md"]}'}


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_the_sessions_own_client_picks_a_note(fresh, remote, host):
    client = CLIENTS[host]
    machine = prepared(fresh, host, remote)
    machine.learn("pointed-at", "BY-PICK")
    machine.acc("config", "set", "recall.ask_model", "true")
    asked = machine.home / ".local/state/acc-hooks/model-calls/picks"
    is_answered = f"grep -q 'asked_at.: 0' {asked.parent}/../picks/*"
    script(machine.cwd / "wait", f"for n in $(seq 80); do {is_answered} && break; sleep 0.1; done")
    wait = client.shell("./wait")
    session = client.start(machine, "widen the banner", [PICK, wait, wait, wait], *client.options)
    (request,) = [request["body"] for request in session.requests if request["lane"]]
    assert "widen the banner" in str(request)
    assert "Memory (acc-hooks)" not in str(request)
    assert "BY-PICK" in session.sent(), asked.read_text()


@pytest.mark.parametrize("host", ["claude", "gemini", "copilot", "opencode"])
def test_on_default_permissions_a_pointer_opens_and_a_note_is_saved(fresh, remote, host):
    client = CLIENTS[host]
    machine = prepared(fresh, host, remote)
    start = client.start(machine, "hello").sent(0)
    index = re.search(r"index: (/\S+)/MEMORY", start)
    inbox = re.search(r"(/\S+/\.acc-inbox-\w+)/", start)
    steps = [
        client.read(f"{index[1] if index else machine.store}/pointed.md"),
        client.write(f"{inbox[1] if inbox else machine.store}/ports.md", note("ports", "SAVED-FACT")),
    ]
    sent = client.start(machine, "save it", steps, *client.resume).sent()
    assert "BY-POINTER" in sent
    assert "SAVED-FACT" in machine.git("grep", "-h", "", "main", cwd=remote), sent[-900:]
