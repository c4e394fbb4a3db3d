"""The right note at the right moment, and silence otherwise."""

import json
import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.machine import fake_token, line, note, write

TOPICS = {
    "webhooks": "Stripe webhooks are retried for three days, so the handler must deduplicate by event id.",
    "retries": "The retryCount of the uploader resets after a token refresh.",
    "cafe": "La facturación del café usa redondeo bancario según la normativa.",
    "chinese": "数据库迁移之前必须先备份订单表，否则回滚会丢失数据。",
    "japanese": "デプロイの前にキャッシュを削除しないと、古い設定が残ります。",
    "korean": "결제 모듈은 타임아웃이 발생하면 자동으로 재시도한다.",
    "russian": "Перед миграцией базы снимите копию таблицы заказов, иначе откат потеряет платежи.",
    "fonts": "Fonts are subset at build time by a script.",
}


@pytest.fixture
def stocked(user):
    for name, body in TOPICS.items():
        user.write(f"{name}.md", note(name, body, description=body))
    return user


def test_prompts_find_their_note_in_any_language_and_others_get_silence(stocked):
    prompts = {
        "webhooks": "the stripe webhook was handled twice, is it deduplicating?",
        "retries": "why does retry_count go back to zero in the uploader",
        "cafe": "revisa el redondeo de la facturacion",
        "chinese": "帮我写一个订单表的数据库迁移",
        "japanese": "デプロイしたのにキャッシュの設定が古い",
        "korean": "결제가 타임아웃으로 실패하는데 재시도는 어떻게 돼?",
        "russian": "напиши миграцию для таблиц с заказами и платежами",
    }
    for name, prompt in prompts.items():
        context = stocked.prompt(prompt, session=name)
        assert [other for other in TOPICS if f"/{other}.md" in context] == [name]
    quiet = [
        "thanks!",
        "rename this variable",
        'NEAR( "x* OR -y:^ \\',
        "build a snake game",
        "а что если перед этим просто переименовать переменную?",
        "<task-notification>stripe webhooks retried",
    ]
    assert [stocked.prompt(prompt) for prompt in quiet] == [""] * len(quiet)


def test_a_delivery_has_path_age_reason_and_reminder_and_flags_gone_files(user):
    write(user.cwd / "src/here.py", "")
    user.learn(
        "zebra",
        "See src/here.py and src/gone.py.",
        keywords="zebra",
        verified=time.strftime("%F", time.gmtime(time.time() - 86400 * 40)),
    )
    assert user.prompt("zebras again").splitlines()[2:] == [
        "## About zebra",
        "See src/here.py and src/gone.py.",
        f'Source: {user.store}/zebra.md (personal note, dated 40 days ago; the keyword "zebra" came up; '
        "verify it against the code) Cites files that are gone from this checkout: src/gone.py. "
        "Cites files that have changed since: src/here.py.",
    ]


def test_age_comes_from_the_last_commit_before_mtime(user):
    user.learn("zebra", keywords="zebra")
    user.git("add", "-A")
    user.git("commit", "-m", "old", "--date", f"{int(time.time()) - 86400 * 100 - 60} +0000")
    user.acc("list")
    assert "100 days ago" in user.prompt("zebra")
    user.append("zebra.md", "More.\n")
    assert "just now" in user.prompt("zebra")


ROUTERS = {
    "three columns": "| Domain | Index | Load when |\n|---|---|---|\n"
    "| money | [money](payments-index.md) | stripe, refund, `billing/**` |",
    "two columns": "| Topic | File |\n|---|---|\n| Stripe, refunds | payments-index.md |",
    "reversed": "| Index | When |\n|---|---|\n| `payments-index.md` | Working on Stripe or anything about refunds |",
    "bullets": "## Sub-indexes\n- [Payments](payments-index.md) — stripe, refund",
    "folder": "| money | [pay/](pay/) | refund |",
    "nested": "## Sub-indexes\n- [All](index-all.md)",
}


@pytest.mark.parametrize("shape", ROUTERS)
def test_a_domain_comes_once_when_its_topic_is_named(user, shape):
    user.write("MEMORY.md", ROUTERS[shape] + "\n")
    user.write("pay/_index.md" if shape == "folder" else "payments-index.md", line("x", "DOMAIN-HOOK"))
    if shape == "nested":
        user.write("index-all.md", ROUTERS["bullets"] + "\n")
    assert user.prompt("I am working on anything, so strip the spaces") == ""
    assert "DOMAIN-HOOK" in user.prompt("Why was it REFUNDED?")
    assert user.prompt("refund") == ""
    user.start("compact")
    assert "DOMAIN-HOOK" in user.prompt("refund")


def test_a_long_domain_index_comes_by_path_and_ends_on_a_whole_line(user):
    user.write("MEMORY.md", ROUTERS["three columns"] + "\n")
    user.write("payments-index.md", "".join(line(f"n{n}", "a hook END") for n in range(900)))
    context = user.touch("billing/tax.py", "Edit")
    assert 5000 < len(context) <= 6000
    assert context.splitlines()[-3].endswith("END")


def test_paths_match_from_the_repo_root_in_every_checkout(user):
    user.learn("tax", "BY-PATH", paths="billing/**/*.{py,ts}")
    write(user.cwd / "billing/eu/tax.py", "")
    user.git("add", "-A", cwd=user.cwd)
    user.git("commit", "-m", "start", cwd=user.cwd)
    user.git("worktree", "add", "-q", ".claude/worktrees/w", cwd=user.cwd)
    ways = [
        lambda s: user.touch("billing/eu/tax.py", session=s, cwd=str(user.cwd / "billing")),
        lambda s: user.touch(".claude/worktrees/w/billing/eu/tax.py", session=s),
        lambda s: user.bash("cd billing && sed -n 1,5p eu/tax.py | head", session=s),
        lambda s: user.bash("pytest -q 'billing/eu/tax.py::test_a'", session=s),
        lambda s: user.prompt("look at @billing/eu/tax.py, please", session=s),
    ]
    assert ["BY-PATH" in way(f"s{n}") for n, way in enumerate(ways)] == [True] * len(ways)
    assert (
        user.touch("docs/billing/tax.py")
        + user.touch("/elsewhere/billing/tax.py")
        + user.bash("echo billing/tax.py")
        == ""
    )


def test_only_a_specific_citation_brings_a_note(user):
    user.learn("specific", "Totals in `cart/total.py` are cents.")
    user.learn("vague", "See README.md, src/index.ts and utils.py.")
    for number in range(5):
        user.learn(f"n{number}", "It is wired up in core/wiring.py.")
    assert "are cents" in user.touch("cart/total.py")
    assert [
        user.touch(path)
        for path in ("README.md", "src/index.ts", "a/utils.py", "core/wiring.py", "other/total.py")
    ] == [""] * 5


def test_commands_match_by_prefix_or_glob(user):
    user.learn("deploy", "BY-COMMAND", commands="terraform apply, kubectl * delete")
    hits = [
        "terraform apply",
        "cd infra && TF_LOG=1 sudo terraform  apply -x",
        "ls\nkubectl -n a delete pod",
        "bash -lc 'terraform apply'",
        "# Let's go\nterraform apply # don't wait",
        "sudo -u ops uv run terraform apply",
    ]
    misses = [
        "terraform plan",
        "terraform applyx",
        "git commit -m 'terraform apply'",
        "cat <<EOF\nterraform apply\nEOF",
    ]
    assert [
        command for command in hits + misses if "BY-COMMAND" in user.bash(command, session=command)
    ] == hits


def test_a_failure_brings_the_note_that_describes_it(stocked):
    stocked.learn("lock", "`could not obtain advisory lock 4711 for migrations` means a dead runner.")
    stocked.learn("code", "ERR_PNPM_OUTDATED_LOCKFILE goes away after a plain install.")
    noise = "".join(f"  at step{n} (/srv/app/lib/f{n}.js:1:2)\n" for n in range(300))
    failure = f"{noise}Error: could not obtain advisory lock 98 for migrations in /srv/app/db\n{noise}"
    assert stocked.bash("make", failure) == ""
    assert "dead runner" in stocked.bash("make", f"Exit code 2\n{failure}")
    assert "plain install" in stocked.bash(
        "pnpm i", "Exit code 1\n ERR_PNPM_OUTDATED_LOCKFILE  Cannot install"
    )
    for other in ("", "ls: cannot access 'x': No such file or directory", "error: the build script failed"):
        assert stocked.bash("make", f"Exit code 1\n{other}", session="s2") == ""


def test_notes_of_other_repos_and_superseded_notes_stay_out(user):
    user.write("MEMORY.md", "| blog | [blog/MEMORY.md](blog/MEMORY.md) | repo:acme/blog |\n")
    user.write("blog/MEMORY.md", line("in-domain"))
    user.write("blog/in-domain.md", note("in-domain", keywords="zebra"))
    user.learn("limited", keywords="zebra", repos="https://example.com/acme/blog.git")
    user.learn("old", keywords="zebra", superseded_by="new")
    user.learn("older", keywords="zebra")
    user.learn("new", keywords="zebra", supersedes="[[older]]")

    def named(context):
        return {name for name in ("in-domain", "limited", "old", "older", "new") if f"/{name}.md" in context}

    assert named(user.prompt("zebra")) == {"new"}
    user.project("blog", "ssh://git@example.com:22/Acme/Blog")
    assert named(user.prompt("zebra", session="s2")) == {"in-domain", "limited", "new"}


def test_once_per_context_even_in_parallel_and_again_after_a_change(user):
    user.learn("tax", "BY-PATH", paths="billing/**")
    user.acc("list")
    with ThreadPoolExecutor(8) as pool:
        assert "".join(pool.map(user.touch, [f"billing/{n}.py" for n in range(8)])).count("BY-PATH") == 1
    os.utime(user.store / "tax.md")
    assert user.touch("billing/a.py") == ""
    assert "BY-PATH" in user.touch("billing/a.py", agent_id="sub")
    user.append("tax.md", "Changed.\n")
    assert "Changed." in user.touch("billing/a.py")


def test_a_note_that_the_agent_has_read_is_not_delivered(user):
    user.learn("zebra", keywords="zebra")
    user.touch(user.store / "zebra.md")
    user.bash("cat ~/memory/zebra.md", session="s2")
    assert user.prompt("zebra") + user.prompt("zebra", session="s2") == ""


def test_three_notes_a_prompt_within_the_call_and_session_budgets(user):
    for number in range(12):
        user.learn(f"n{number}", "A paragraph of the note.\n\n" * 400, keywords=f"zebra, word{number}")
    user.acc("config", "set", "recall.session_chars", "14000")
    first = user.prompt("zebra")
    assert first.count("(personal note") == 3
    assert 5000 < len(first) <= 6000
    assert first.count("note.\n[Cut to fit.") == 3
    later = [user.prompt(f"word{number}") for number in range(12)]
    assert len(first + "".join(later)) <= 14000
    assert later[-1] == ""
    status = user.json("status")["result"]["last_session"]
    assert 12000 < status["chars"] <= 14000
    assert "n0.md" in user.acc("status").stdout


def test_old_ledgers_expire_and_hold_no_prompt(user):
    user.learn("zebra", "The zebra exporter drops quokka rows.")
    assert user.prompt("exporter quokka rows dropped")
    (ledger,) = user.home.glob(".local/state/acc-hooks/sessions/*")
    assert "quokka" not in ledger.read_text()
    os.utime(ledger, (0, 0))
    user.start(session="s2")
    user.settle()
    assert not ledger.exists()


def test_a_refused_task_is_not_given_to_the_next_subagent(user):
    user.learn("zebra", "ZEBRA", keywords="zebra")
    task = {"prompt": "zebra", "subagent_type": "Plan"}
    for refused in (False, True):
        assert "hookSpecificOutput" not in user.hook(
            "PreToolUse", tool_name="Agent", tool_input=task, tool_use_id="t1"
        )
        if refused:
            user.tool("Agent", task, "denied")
        assert (
            "ZEBRA" in user.context("SubagentStart", agent_id=f"a{refused}", agent_type="Plan")
        ) != refused


def test_losing_or_damaging_the_cache_costs_only_time(stocked):
    stocked.prompt("warm")
    (cache,) = stocked.home.glob(".cache/acc-hooks/catalogs/*.db")
    chance, data = random.Random(1), cache.read_bytes()
    damaged = [b"", b"garbage", data[: len(data) // 2], data[:4096] + chance.randbytes(len(data) - 4096)]
    for number, content in enumerate(damaged):
        cache.write_bytes(content)
        assert "webhooks.md" in stocked.prompt("deduplicate stripe webhooks", session=f"s{number}")
    (stocked.store / "webhooks.md").unlink()
    assert stocked.prompt("deduplicate stripe webhooks", session="last") == ""


def test_a_long_first_build_goes_on_in_the_background(user):
    user.learn("oldest", keywords="quokka")
    time.sleep(0.02)
    for number in range(4000):
        user.write(f"bulk/{number}.md", note(f"n{number}", " ".join(f"w{number}x{n}" for n in range(60))))
    time.sleep(0.02)
    user.learn("newest", keywords="zebra")
    assert "newest.md" in user.prompt("zebra quokka")
    assert user.workers()
    user.settle()
    assert "oldest.md" in user.prompt("quokka")


def test_the_request_at_the_end_of_a_huge_paste_is_found(user):
    user.learn("zebra", "ZEBRA", keywords="zebra")
    assert "ZEBRA" in user.prompt("a line of some log\n" * 55_000 + "is this the zebra thing?")


def test_nothing_outside_the_store_and_no_secret_is_delivered(user):
    outside = write(user.home / "outside-index.md", note("outside", line("x", "OUTSIDE"), keywords="zebra"))
    (user.store / "link.md").symlink_to(outside)
    os.mkfifo(user.store / "pipe.md")
    user.write("MEMORY.md", "| out | [o](../outside-index.md) | zebra |\n")
    user.learn("leak", fake_token(), keywords="zebra")
    given = user.prompt("zebra")
    assert re.findall(r"Source: \S+/(\S+)", given) == ["leak.md"]
    assert fake_token() not in given


def test_route_search_list_and_show(stocked):
    stocked.learn(
        "hub", "See [[Webhooks]] and [[unwritten]]. `[[code]]`\x1b[31m", paths="a/**", commands="make"
    )
    for args in (["--path", "a/b.py"], ["--command", "make all"]):
        (match,) = stocked.json("route", *args)["result"]["matches"]
        assert match["file"].endswith("hub.md")
        assert match["why"]
    prompt = "deduplicate stripe webhooks"
    assert stocked.acc("route", prompt).stdout.strip() == stocked.prompt(prompt)
    assert stocked.json("search", "deduplicated")["result"]["hits"][0]["path"] == "webhooks.md"
    assert stocked.json("search", "eduplic")["result"]["hits"][0]["path"] == "webhooks.md"
    assert len(stocked.json("list")["result"]["notes"]) == len(TOPICS) + 1
    assert stocked.json("show", "hub")["result"]["links"] == {"Webhooks": "webhooks.md", "unwritten": None}
    assert "Backlinks: hub.md" in stocked.acc("show", "webhooks").stdout
    assert "\x1b" not in stocked.acc("show", "hub").stdout + json.dumps(stocked.touch("a/b.py"))
    assert "no note called" in stocked.refused("show", "../.claude/settings.json")


def test_a_glimpse_of_a_note_is_not_a_reading(user):
    user.learn("zebra", "ZEBRA", keywords="zebra")
    user.bash("head -3 ~/memory/zebra.md; cat ~/memory/zebra.md | wc -l; cp ~/memory/zebra.md /tmp/x")
    user.tool("Read", {"file_path": str(user.store / "zebra.md"), "limit": 3})
    assert "ZEBRA" in user.prompt("zebra")


def test_a_changed_index_line_finds_its_note(user):
    user.learn("ports")
    assert user.prompt("pgbouncer pooling mode") == ""
    user.edit("MEMORY.md", "about ports", "pgbouncer pooling mode")
    assert "ports.md" in user.prompt("pgbouncer pooling mode")
