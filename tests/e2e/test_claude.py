"""The real Claude Code, on default settings."""

import json

import pytest

from tests.support import clients
from tests.support.clients import call, claude
from tests.support.machine import COMMANDS, PROJECT, line, note, script, write

pytestmark = clients.needs_clients


ROUTER = "| Domain | Index | Load when |\n|---|---|---|\n"


ROUTER += "| payments | [payments-index.md](payments-index.md) | stripe, refund |\n"


def test_a_fact_saved_on_one_machine_is_in_the_next_session_on_another(machines, remote):
    a, b = machines("alpha"), machines("beta")
    for machine in (a, b):
        machine.acc("install", "--remote", remote, "--repos", "acme/*")
        machine.store = machine.home / ".local/share/acc-hooks/memory"
        machine.project()
    claude(
        a,
        "remember this",
        [
            call(
                "Write",
                file_path=a.store / "ports.md",
                content=note("ports", "Staging listens on 6543.", type="reference"),
            ),
            call("Write", file_path=a.store / "payments-index.md", content=line("ports", "DOMAIN-HOOK")),
            call(
                "Write",
                file_path=a.store / "MEMORY.md",
                content=f"# Memory\n\n{ROUTER}\n{line('ports', 'ROOT-HOOK')}",
            ),
        ],
    )

    unrelated = claude(b, "what is the capital of France?").sent(0)
    assert unrelated.count("ROOT-HOOK") == 1
    assert "DOMAIN-HOOK" not in unrelated
    assert claude(b, "why did the refund fail?").sent(0).count("DOMAIN-HOOK") == 1


def test_the_index_comes_once_with_auto_memory_off(user):
    user.append("MEMORY.md", line("ports", "ROOT-HOOK"))
    user.change_settings(autoMemoryEnabled=False)
    assert claude(user, "hello").sent(0).count("ROOT-HOOK") == 1


@pytest.mark.parametrize("filler", ["", "x" * 150])
def test_we_know_where_the_host_cuts_the_index(user, filler):
    head = "---\nname: index\n---\n<!--\n" + "hidden\n" * 20 + "-->\n# Memory\n\n"
    user.write(
        "MEMORY.md", head + "".join(line(f"n{n:03}", f"hook {filler}") for n in range(230)) + f"\n{ROUTER}"
    )
    user.write("payments-index.md", line("ports"))
    sent = claude(user, "hello").sent(0)
    loaded = sum(f"> - [n{n:03}]" in sent for n in range(230))
    assert f"They run from n{loaded:03}.md to n229.md" in sent
    assert sent.count("stripe, refund") == 1


def test_every_trigger_reaches_the_model(user):
    for path in ("billing/tax.py", "cart/total.py", "search/rank.py", "auth/login.py", "auth/AGENTS.md"):
        write(user.cwd / path, "x = 1\n")
    user.learn(
        "by-prompt",
        "BY-PROMPT The zebra exporter drops quokka rows.",
        description="Zebra exporter and quokka rows",
    )
    user.learn("by-path", "BY-PATH", paths="billing/**")
    user.learn("by-citation", "BY-CITATION Totals in cart/total.py are cents.")
    user.learn("by-command", "BY-COMMAND", commands="uname")
    user.learn("by-error", "BY-ERROR `flux capacitor ledger is misaligned` means a stale cache.")
    user.change_settings(permissions={"allow": ["Bash(./build.sh)"]})
    script(user.cwd / "build.sh", "echo 'error: flux capacitor ledger is misaligned'; exit 3")
    user.acc("node", "init")
    user.acc("node", "add", "BY-SCOPE ranking is stable", "--path", "search/rank.py", "--hook", "ranking")
    user.acc("memory", "add", "auth", "BY-BOUNDARY")
    session = claude(
        user,
        "the zebra exporter loses quokka rows",
        [
            call("Read", file_path=user.cwd / "billing/tax.py"),
            call("Bash", command="cat cart/total.py"),
            call("Bash", command="uname -s"),
            call("Bash", command="./build.sh"),
            call("Read", file_path=user.cwd / "search/rank.py"),
            call("Read", file_path=user.cwd / "auth/login.py"),
            call("Read", file_path=user.cwd / "billing/tax.py"),
        ],
    )
    marks = ["BY-PROMPT", "BY-PATH", "BY-CITATION", "BY-COMMAND", "BY-ERROR", "BY-SCOPE", "BY-BOUNDARY"]
    for turn in range(8):
        assert [session.sent(turn).count(mark) for mark in marks] == [int(n <= turn) for n in range(7)]


def task(lane, about, kind="general-purpose"):
    return [
        "Agent",
        {
            "description": "look",
            "prompt": f"{lane} {about}",
            "subagent_type": kind,
            "run_in_background": False,
        },
    ]


@pytest.mark.parametrize("kind", ["general-purpose", "Explore"])
def test_a_subagent_gets_the_index_once_and_what_its_task_calls_for(user, kind):
    user.learn("zebra", "ZEBRA-BODY", keywords="zebra")
    session = claude(
        user, "zebra work", [{"calls": [task("LANE-A", "zebra", kind)]}, {"lane": "LANE-A", "text": "ok"}]
    )
    assert session.sent(0).count("ZEBRA-BODY") == 1
    assert session.sent(0, "LANE-A").count("ZEBRA-BODY") == 1
    assert session.sent(0, "LANE-A").count("about zebra") == 1


def test_parallel_subagents_each_get_their_own_notes_once(user):
    animals = ("zebra", "quokka", "lemur")
    for animal in animals:
        user.learn(animal, f"{animal.upper()}-BODY", keywords=animal, paths=f"{animal}/**")
        write(user.cwd / animal / "a.py", "x = 1\n")
    reads = [
        call("Read", f"LANE{n}", file_path=user.cwd / animal / "a.py") for n, animal in enumerate(animals)
    ]
    session = claude(
        user, "go", [{"calls": [task(f"LANE{n}", animal) for n, animal in enumerate(animals)]}, *reads]
    )
    for n, own in enumerate(animals):
        for turn in (0, 1):
            assert [session.sent(turn, f"LANE{n}").count(f"{a.upper()}-BODY") for a in animals] == [
                a == own for a in animals
            ]


def test_the_plugin_is_valid(fresh):
    for manifest in ("plugin.json", "marketplace.json"):
        clients.run(
            fresh,
            [
                clients.INSTALLED / "claude",
                "plugin",
                "validate",
                "--strict",
                PROJECT / ".claude-plugin" / manifest,
            ],
        )
    clients.run(fresh, [clients.INSTALLED / "claude", "plugin", "validate", "--strict", PROJECT])


@pytest.mark.parametrize("also_installed", [False, True])
def test_the_plugin_delivers_and_syncs_once(fresh, remote, also_installed):
    fresh.adopt(remote).project()
    if also_installed:
        fresh.install()
    fresh.learn("zebra", "ZEBRA-BODY", keywords="zebra")
    sent = claude(fresh, "zebra", (), "--plugin-dir", PROJECT).sent(0)
    assert (sent.count("ZEBRA-BODY"), sent.count("Memory (acc-hooks)")) == (1, 1)
    assert len(fresh.git("log", "--oneline", "main", cwd=remote).splitlines()) == 1


def test_the_engine_asks_claude_without_tools_or_hooks(user):
    write(user.cwd / "tax.py", "RATE = 0.2  # rounded per line\n")
    user.git("add", "-A", cwd=user.cwd)
    user.learn("tax", "TAX-BODY", keywords="rounded")
    replies = [{"text": json.dumps({"lessons": ["Tax is rounded per line."]})}, {"text": '{"score": 91}'}]
    session = clients.run(user, [COMMANDS / "acc", "engine", "--apply", "--supervisor"], replies)
    assert "Tax is rounded per line." in (user.cwd / ".acc-memory.md").read_text()
    assert [request["body"].get("tools") or [] for request in session.requests] == [[], []]
    assert "RATE = 0.2" in session.sent(0)
    assert "TAX-BODY" not in session.sent(0)
    assert not (user.home / ".local/state/acc-hooks/sessions").exists()


@clients.needs_namespaces
def test_the_last_note_gets_out_of_a_container_that_ends_with_the_session(fresh, remote):
    fresh.install("--remote", remote, "--repos", "acme/*").project()
    slow = script(fresh.home / "ssh", 'sleep 2; for last; do :; done; exec sh -c "git ${last#git-}"')
    fresh.git("config", "core.sshCommand", slow)
    fresh.git("config", "ssh.variant", "simple")
    fresh.git("remote", "set-url", "origin", f"nowhere.invalid:{remote}")
    saves = [call("Write", file_path=fresh.store / "last.md", content=note("last"))]
    command = [*clients.own_process_table(), clients.INSTALLED / "claude", "-p", "remember"]
    clients.run(fresh, command, saves)
    assert "shop/last.md" in fresh.git("ls-tree", "-r", "main", cwd=remote)
