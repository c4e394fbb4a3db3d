import pytest

from tests.support import clients
from tests.support.clients import call
from tests.support.machine import PROJECT, RULE, guarded, script

RESET = {"command": "./bin/db-reset.sh"}


TRUSTED = "--dangerously-bypass-hook-trust"


def real_session(machine, host, level, tries):
    """The agent tries the guarded script, which counts its runs. Returns the session and that count."""
    guarded(machine.install("--host", host), level).project()
    script(machine.cwd / "bin/db-reset.sh", "echo ran >> runs; echo DROPPED-NOW")
    if host == "claude":
        # A guard acts also on a command that the user allows.
        machine.change_settings(permissions={"allow": [f"Bash({RESET['command']})"]})
        session = clients.claude(machine, "go", [call("Bash", **RESET)] * tries)
    elif host == "codex":
        steps = [call("exec_command", cmd=RESET["command"])] * tries
        session = clients.codex(machine, "go", steps, TRUSTED, "--sandbox", "workspace-write")
    else:
        session = clients.gemini(
            machine, "go", [call("run_shell_command", **RESET)] * tries, "--approval-mode", "yolo"
        )
    runs = machine.cwd / "runs"
    return session, len(runs.read_text().split()) if runs.exists() else 0


@clients.needs_clients
@pytest.mark.parametrize(("level", "runs"), [("warn", 1), ("ask", 0), ("block", 0)])
@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_the_real_clients_hold_the_command_and_show_the_model_the_note(fresh, host, level, runs):
    session, counted = real_session(fresh, host, level, tries=2)
    assert [RULE in session.sent(0), RULE in session.sent(1), "DROPPED-NOW" in session.sent(1)] == [
        False,
        True,
        False,
    ]
    assert counted == runs


@clients.needs_clients
@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_the_real_clients_hold_an_edit(fresh, host):
    guarded(fresh.install("--host", host), "block", paths="prod.toml").project()
    file = fresh.cwd / "prod.toml"
    if host == "claude":
        session = clients.claude(fresh, "go", [call("Write", file_path=file, content="x")])
    elif host == "codex":
        patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: prod.toml\n+x\n*** End Patch\nEOF"
        session = clients.codex(
            fresh, "go", [call("exec_command", cmd=patch)], TRUSTED, "--sandbox", "workspace-write"
        )
    else:
        step = call("write_file", file_path="prod.toml", content="x")
        session = clients.gemini(fresh, "go", [step], "--approval-mode", "yolo")
    assert session.sent(1).count(RULE) == 1
    assert not file.exists()


@clients.needs_clients
def test_the_plugin_holds_a_subagents_command(fresh):
    guarded(fresh.adopt(), "block").project()
    script(fresh.cwd / "bin/db-reset.sh", "touch ran")
    task = ["Agent", {"description": "reset", "prompt": "LANE-A", "run_in_background": False}]
    session = clients.claude(
        fresh, "go", [{"calls": [task]}, call("Bash", "LANE-A", **RESET)], "--plugin-dir", PROJECT
    )
    assert RULE in session.sent(1, "LANE-A")
    assert not (fresh.cwd / "ran").exists()
