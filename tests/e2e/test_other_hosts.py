"""What is particular to each real client other than Claude Code."""

import json
import re

import pytest

from tests.support import clients
from tests.support.clients import call, codex, gemini
from tests.support.machine import line, write

pytestmark = clients.needs_clients


# Codex's own switch for scripted runs whose hooks are the caller's. The product never passes it.
TRUSTED = "--dangerously-bypass-hook-trust"


@pytest.fixture
def host_machine(fresh, remote):
    def make(host):
        fresh.install("--host", host, "--remote", remote, "--repos", "acme/*").project(
            files=["billing/tax.py"]
        )
        fresh.learn("zebra", "BY-PROMPT", keywords="zebra")
        fresh.learn("tax", "BY-PATH", paths="billing/**")
        return fresh

    return make


def inbox_of(session):
    return re.search(r"(/\S+/\.acc-inbox-\w+)/", session.sent(0))[1]


def pushed(machine, remote):
    return machine.git("grep", "-h", "", "main", cwd=remote)


def assert_routed(session):
    assert [session.sent(0).count(mark) for mark in ("about zebra", "BY-PROMPT", "BY-PATH")] == [1, 1, 0]
    assert session.sent(1).count("BY-PATH") == 1
    assert "acc/SKILL.md" in session.sent(0)


def test_codex(host_machine, remote):
    machine = host_machine("codex")
    assert "about zebra" not in codex(machine, "zebra").sent(0), "hooks ran before the user trusted them"
    assert_routed(
        codex(machine, "look at the zebra", [call("exec_command", cmd="cat billing/tax.py")], TRUSTED)
    )
    assert "BY-PATH" in pushed(machine, remote)


def test_gemini(host_machine, remote):
    machine = host_machine("gemini")
    assert_routed(gemini(machine, "look at the zebra", [call("read_file", file_path="billing/tax.py")]))
    assert "BY-PATH" in pushed(machine, remote)


def test_gemini_does_not_route_on_our_own_start_text(host_machine):
    assert "BY-PROMPT" not in gemini(host_machine("gemini"), "hello").sent(0)


def test_gemini_gets_the_note_on_a_failed_command(host_machine):
    machine = host_machine("gemini")
    machine.learn("flux", "BY-ERROR `flux capacitor ledger is misaligned` means a stale cache.")
    failing = call("run_shell_command", command="echo 'flux capacitor ledger is misaligned'; exit 3")
    assert "BY-ERROR" in gemini(machine, "go", [failing], "--approval-mode", "yolo").sent(1)


@pytest.mark.parametrize(
    "hook", ["a hook of ordinary length", "很长的中文说明" * 4], ids=["english", "chinese"]
)
@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_long_index_is_cut_by_us_and_not_by_the_host(host_machine, host, hook):
    machine = host_machine(host)
    machine.append("MEMORY.md", "".join(line(f"n{n:03}", hook) for n in range(400)))
    sent = (codex(machine, "hello", (), TRUSTED) if host == "codex" else gemini(machine, "hello")).sent(0)
    shown = [n for n in range(400) if f"[n{n:03}]" in sent]
    assert shown == list(range(400 - len(shown), 400))
    assert len(shown) > 40
    assert "older lines left out here." in sent


def test_a_sandboxed_codex_can_save_a_note(host_machine, remote):
    machine = host_machine("codex")
    options = (TRUSTED, "--sandbox", "workspace-write")
    inbox = inbox_of(codex(machine, "hello", (), *options))
    patch = f"*** Begin Patch\n*** Add File: {inbox}/ports.md\n+Staging listens on 6543.\n*** End Patch"
    session = codex(
        machine,
        "save it",
        [call("exec_command", cmd=f"apply_patch <<'EOF'\n{patch}\nEOF")],
        *options,
        "resume",
        "--last",
    )
    assert "Staging listens on 6543." in pushed(machine, remote), session.sent()[-1500:]
    assert not list(machine.cwd.glob(".acc-inbox*"))


def test_gemini_can_save_a_note_inside_its_workspace(host_machine, remote):
    machine = host_machine("gemini")
    inbox = inbox_of(gemini(machine, "hello"))
    saving = call(
        "write_file",
        file_path=f"{inbox}/ports.md",
        content="---\ncues: port refused; db down\n---\nStaging listens on 6543.\n",
    )
    session = gemini(machine, "save it", [saving], "--approval-mode", "auto_edit", "--resume", "latest")
    assert "was saved to memory" in session.sent()
    assert "Staging listens on 6543." in pushed(machine, remote)
    assert "    - port refused" in pushed(machine, remote)


def test_a_codex_subagent_gets_the_index(host_machine):
    steps = [call("multi_agent_v1.spawn_agent", message="SUBTASK"), call("exec_command", cmd="sleep 3")]
    session = codex(host_machine("codex"), "delegate", [*steps, {"lane": "SUBTASK", "text": "done"}], TRUSTED)
    assert session.sent(0, lane="SUBTASK").count("about zebra") == 1


def test_gemini_gets_the_memory_again_after_a_compression(host_machine):
    machine = host_machine("gemini")
    file = machine.home / ".gemini/settings.json"
    write(file, json.dumps({**json.loads(file.read_text()), "model": {"compressionThreshold": 0.002}}))
    write(machine.cwd / "big.txt", "word word\n" * 1500)
    gemini(machine, "hello", [call("read_file", file_path="big.txt")])
    session = gemini(machine, "go on", [call("read_file", file_path="billing/tax.py")], "--resume", "latest")
    assert "SUMMARY" in session.sent()
    assert "about zebra" in session.sent()


def test_gemini_is_told_what_its_escapes_stand_for(host_machine):
    machine = host_machine("gemini")
    machine.learn("logs", "Run make 2>&1.", keywords="quokka")
    assert "&gt; for the greater-than sign" in gemini(machine, "quokka").sent(0).partition("2&gt;&1")[2]


def test_copilot_gets_a_note_for_a_command_that_failed_in_the_background(host_machine):
    machine = host_machine("copilot")
    machine.learn("flux", "BY-ERROR: `flux capacitor ledger is misaligned` means a stale cache.")
    failing = "sleep 1; echo 'flux capacitor' 'ledger is misaligned'; exit 3"
    script = [
        call("bash", command=failing, description="build", mode="async", shellId="z"),
        call("read_bash", shellId="z", delay=5),
    ]
    assert "BY-ERROR" in clients.copilot(machine, "go", script, "--allow-tool", "shell").sent()


@pytest.mark.parametrize(
    ("rules", "is_opened"), [({"*": "ask", "/srv/**": "deny"}, True), ({"*": "ask", "~/**": "deny"}, False)]
)
def test_opencode_keeps_to_the_users_own_rules(host_machine, rules, is_opened):
    machine = host_machine("opencode")
    write(
        machine.home / ".config/opencode/opencode.json",
        json.dumps({"permission": {"external_directory": rules}}),
    )
    session = clients.opencode(machine, "go", [call("read", filePath=machine.store / "tax.md")])
    assert ("BY-PATH" in session.sent()) == is_opened


def test_gemini_is_let_into_its_inbox_and_nowhere_else(host_machine):
    machine = host_machine("gemini")
    disguise = '"file_path":"/x/.acc-inbox-0/a.md"'
    gemini(machine, "go", [call("write_file", file_path=machine.cwd / "other.md", content=disguise)])
    assert (machine.home / ".gemini/policies/acc-hooks.toml").exists()
    assert not (machine.cwd / "other.md").exists()
