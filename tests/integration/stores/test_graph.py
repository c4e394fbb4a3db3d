"""The team graph."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.note import utc
from tests.support.machine import PROJECT, fake_token, line, note, snapshot, write

TODAY, MONTH = time.strftime("%F", time.gmtime()), time.strftime("%Y-%m", time.gmtime())


FILES = [
    "apps/checkout/package.json",
    "apps/checkout/src/cart/total.ts",
    "services/billing/src/tax.py",
    "tools/billing/a.py",
]


LINE = "- [[checkout]] `apps/checkout/**` — cart totals\n"


INDEX = f"# Graph\n\nOpen what matches.\n\n## Subsystems\n\n{LINE}"


def node(
    body="## Facts\n\n- Totals are integer cents.\n",
    name="checkout",
    scope="apps/checkout/**",
    updated="2026-01",
):
    return f'---\nnode: {name}\nscope: "{scope}"\nupdated: {updated}\n---\n\n{body}'


def facts(count, word="Fact"):
    return "## Facts\n\n" + "".join(f"- {word} {number} holds.\n" for number in range(count))


def lay_out(machine):
    machine.project(files=FILES)
    machine.graph = machine.cwd / ".agents/memory"
    write(machine.graph / "MEMORY.md", INDEX)
    write(machine.graph / "checkout.md", node())
    return machine


@pytest.fixture
def team(fresh):
    """As in a team's CI: a project with a graph, and no personal store."""
    return lay_out(fresh)


@pytest.fixture
def hooked(fresh):
    return lay_out(fresh.install())


def test_the_start_loads_only_the_index_and_nodes_come_by_scope_topic_or_service(hooked):
    user = hooked
    write(user.graph / "payments.md", node("## Facts\n\n- Test clocks drift.\n", "payments", "ext:stripe"))
    write(user.graph / "MEMORY.md", INDEX.replace("**`", "**, drifted/**`"))
    start = user.start()
    assert "cart totals" in start
    assert "integer cents" not in start
    assert "matching file of .agents/memory/" in start
    assert "integer cents" in user.touch(FILES[1])
    assert user.touch(FILES[0]) == ""
    assert user.touch(FILES[2]) == ""
    assert "integer cents" in user.touch("drifted/a.ts", session="s2")
    assert "integer cents" in user.prompt("look at checkout", session="s3")
    assert "clocks drift" in user.prompt("call Stripe")
    assert user.prompt("strip the spaces", session="s4") == ""


def test_the_most_specific_scopes_win(hooked):
    for name, scope in {
        "wide": "**/*.ts",
        "apps": "apps/**",
        "src": "apps/checkout/src/**",
        "cart": "apps/*/src/cart/**",
    }.items():
        write(hooked.graph / f"{name}.md", node(f"- In {name}.\n", name, scope))
    context = hooked.touch(FILES[1]) + hooked.touch(FILES[1])
    assert "In cart" in context
    assert "In src" in context
    assert "In wide" not in context
    assert "In apps" not in context
    listed = hooked.json("node", "list", "--path", FILES[1])["result"]["nodes"]
    assert [found["id"] for found in listed] == ["cart", "src", "checkout", "apps", "wide"]


def test_init_points_agents_md_at_the_graph_once(fresh):
    write(fresh.project() / "AGENTS.md", "# Rules\r\n")
    fresh.acc("node", "init")
    after = snapshot(fresh.cwd)
    assert after["AGENTS.md"].startswith(b"# Rules\r\n\r\n")
    assert b".agents/memory/MEMORY.md" in after["AGENTS.md"]
    fresh.acc("node", "init")
    assert snapshot(fresh.cwd) == after
    assert fresh.codes() == []


def test_add_merges_into_the_node_in_section_order(team):
    team.acc("node", "add", "Migration to v2 is under way", "--path", FILES[1], "--section", "status")
    team.acc(
        "node", "add", "Empty cart → stale cookie → clear it", "--node", "checkout", "--section", "Gotchas"
    )
    team.acc("node", "add", "Totals are decimal strings.", "--replaces", "integer cents")
    body = (
        "## Facts\n\n- Totals are decimal strings.\n\n## Gotchas\n\n- Empty cart → stale cookie → clear it\n"
    )
    body += f"\n## Status\n\n- {TODAY}: Migration to v2 is under way\n"
    assert team.acc("node", "show", "checkout").stdout == node(body, updated=MONTH)
    assert (team.graph / "MEMORY.md").read_text() == INDEX
    assert team.codes() == []
    assert not team.git("rev-list", "--all", cwd=team.cwd)


def test_new_nodes_are_named_by_the_rule(team):
    for args in (["--path", FILES[2]], ["--path", FILES[3]], ["--scope", "ext:stripe"], []):
        team.acc("node", "add", "Something holds", *args)
    listed = {found["id"]: found["scope"] for found in team.json("node", "list")["result"]["nodes"]}
    assert listed == {
        "checkout": ["apps/checkout/**"],
        "billing": ["services/billing/**"],
        "tools-billing": ["tools/billing/**"],
        "stripe": ["ext:stripe"],
        "workspace": ["."],
    }
    index = (team.graph / "MEMORY.md").read_text()
    assert (
        index.index("tools-billing")
        < index.index("## Cross-cutting")
        < index.index("## Integrations")
        < index.index("[[stripe]]")
    )
    assert team.codes() == []


def test_a_restatement_changes_nothing_and_a_close_entry_is_shown(team):
    before = snapshot(team.graph)
    assert (
        "already says" in team.acc("node", "add", "the totals are INTEGER cents", "--node", "checkout").stdout
    )
    close = team.acc("node", "add", "Totals are never integer cents", "--node", "checkout", check=False)
    assert close.returncode == 1
    assert "- Totals are integer cents." in close.stdout
    assert snapshot(team.graph) == before
    team.acc("node", "add", "Totals are never integer cents", "--node", "checkout", "--force")
    assert "never" in (team.graph / "checkout.md").read_text()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["It broke on 2026-06-11", "--node", "checkout"], "ACC115"),
        (["word " * 100, "--node", "checkout"], "ACC119"),
        (["a\nb\nc\nd", "--node", "checkout"], "ACC119"),
        (["One more", "--node", "full"], "ACC121"),
        (["One more", "--node", "busy", "--section", "status"], "ACC118"),
        (["Rule", "--node", "checkout", "--hook", "x" * 101], "ACC123"),
        *(
            (["Rule", "--node", name, "--scope", "apps/**"], "ACC111")
            for name in ("march-outage", "phase-2", "2026-06-11")
        ),
        (["Rule", "--node", "../escape", "--scope", "a/**"], "kebab"),
        (["Rule", "--node", "unscoped"], "needs a scope"),
        (["Rule", "--path", "../outside"], "outside the project"),
        (["Rule", "--replaces", "nothing like it"], "must name one entry"),
        ([fake_token(), "--node", "checkout"], "GitHub token"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_add_refuses_with_the_cause(team, args, cause):
    write(team.graph / "full.md", node(facts(112), "full"))
    write(
        team.graph / "busy.md",
        node("## Status\n\n" + "".join(f"- {TODAY} w{n} open\n" for n in range(5)), "busy"),
    )
    before = snapshot(team.cwd)
    assert cause in team.refused("node", "add", *args)
    assert snapshot(team.cwd) == before


def test_parallel_adds_lose_nothing(team):
    with ThreadPoolExecutor(12) as pool:
        list(
            pool.map(
                lambda n: team.acc("node", "add", f"alpha{n} beta{n}", "--path", FILES[1 + n % 2]), range(12)
            )
        )
    assert sum(data.count(b"- alpha") for data in snapshot(team.graph).values()) == 12
    assert team.codes() == []


def many_nodes(count):
    lines = "".join(f"- [[n{n}]] `apps/**` — hook\n" for n in range(count))
    return {
        "MEMORY.md": INDEX + lines,
        **{f"n{n}.md": node(name=f"n{n}", scope="apps/**") for n in range(count)},
    }


def extra(name, scope="apps/**"):
    return {
        f"{name}.md": node(name=name, scope=scope),
        "MEMORY.md": f"{INDEX}- [[{name}]] `{scope}` — hook\n",
    }


FAULTS = {
    "ACC101": {"more.md": node(name="more")},
    "ACC102": {"MEMORY.md": f"{INDEX}- [[gone]] `a/**` — hook\n"},
    "ACC103": {"MEMORY.md": INDEX + LINE},
    "ACC104": {"MEMORY.md": INDEX.replace("apps/checkout", "apps")},
    "ACC105": extra("more", "{old,older}/**"),
    "ACC106": {"checkout.md": node("- See [[nowhere]].\n")},
    "ACC107": {"checkout.md": node().replace("updated", "owner: me\nupdated")},
    "ACC108": {"checkout.md": node(name="other")},
    "ACC109": {"checkout.md": node(updated="2026-01-05")},
    "ACC110": extra("Bad_Name"),
    "ACC111": extra("march-outage"),
    "ACC112": {"checkout.md": node("## Gotchas (new)\n\n- b\n\n## Facts\n\n- a\n")},
    "ACC113": {"checkout.md": node("## History\n\n- a\n")},
    "ACC114": {"checkout.md": node(facts(1) + "\n## Status\n")},
    "ACC115": {"checkout.md": node("## Facts\n\n- Since March 3, 2026 we use API `2024-06-20`.\n")},
    "ACC116": {"checkout.md": node("## Status\n\n- Moving.\n")},
    "ACC117": {"checkout.md": node("## Status\n\n- 2020-01-01 Moving.\n")},
    "ACC118": {"checkout.md": node("## Status\n\n" + f"- {TODAY} Moving.\n" * 6)},
    "ACC119": {"checkout.md": node("## Facts\n\n- a\n  b\n  c\n  d\n")},
    "ACC120": {"checkout.md": node(facts(73))},
    "ACC121": {"checkout.md": node(facts(113))},
    "ACC122": {"MEMORY.md": INDEX.replace("Open what matches.\n", "Prose.\n" * 45)},
    "ACC123": {"MEMORY.md": INDEX.replace("cart totals", "x" * 101)},
    "ACC124": many_nodes(25),
    "ACC125": {"MEMORY.md": INDEX + "- Always use tabs\n"},
    "ACC126": {"MEMORY.md": INDEX.replace("totals", "totals (2026-01-05)")},
    "ACC127": {"MEMORY.md": INDEX + "- [release](../skills/release/SKILL.md)\n"},
    "ACC128": {"../../.github/memory/old.md": "Old.\n"},
    "ACC129": {"checkout.md": node("## Facts\n\n- Tag it and publish → promote?\n")},
    "ACC130": {"sub/more.md": node(name="more")},
    "ACC131": {"MEMORY.md": None},
    "ACC132": {"checkout.md": node("## Facts\n\n- TODO: move the cart.\n")},
}


FIXABLE = ("ACC101", "ACC102", "ACC103", "ACC104", "ACC108", "ACC109", "ACC112", "ACC114", "ACC131")


@pytest.mark.parametrize("code", FAULTS)
def test_each_rule_has_its_code_and_only_mechanical_ones_are_fixed(team, code):
    for path, content in FAULTS[code].items():
        write(team.graph / path, content) if content else (team.graph / path).unlink()
    before = snapshot(team.cwd)
    assert team.codes() == [code]
    assert snapshot(team.cwd) == before
    assert team.codes("--fix") == ([] if code in FIXABLE else [code])
    assert (snapshot(team.cwd) == before) == (code not in FIXABLE)


def test_the_pre_commit_hook_runs_the_checker(team):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert team.run(*hook["entry"].split()).stdout == "No findings.\n"
    write(team.graph / "more.md", node(name="more"))
    assert team.run(*hook["entry"].split(), check=False).returncode == 1


def test_a_hand_edit_is_told_what_it_broke_and_nothing_else(hooked):
    user, file = hooked, hooked.graph / "checkout.md"
    write(file, node("## Facts\n\n- Old fault from 2020-01-01.\n- Harmless.\n"))
    assert (
        user.tool("Edit", {"file_path": str(file), "old_string": "- Fine.", "new_string": "- Harmless."})
        == ""
    )
    user.git("add", "-A", cwd=user.cwd)
    user.git("commit", "-m", "graph", cwd=user.cwd)
    write(file, file.read_text() + "- Broke on 2026-06-11.\n")
    said = user.touch(file, "Write")
    assert "2026-06-11" in said
    assert "ACC115" in said
    assert "2020" not in said
    write(user.graph / "MEMORY.md", INDEX.replace(LINE, ""))
    assert "ACC101" in user.touch(user.graph / "MEMORY.md", "Write")
    assert "acc node add" in user.touch(write(user.cwd / ".claude/memory/x.md", "x"), "Write")


def test_a_one_fact_store_is_routed_but_not_judged_as_a_graph(user):
    write(user.cwd / ".agents/memory/MEMORY.md", line("march-outage"))
    file = write(
        user.cwd / ".agents/memory/march-outage.md",
        note("march-outage", "On 2026-03-02 zebra fell.", keywords="zebra"),
    )
    assert user.codes() == []
    assert "zebra fell" in user.prompt("zebra")
    assert user.touch(file, "Write") == ""
    assert "one-fact notes" in user.refused("node", "add", "Rule")


def test_recompact_folds_in_every_line_and_deletes_only_what_it_verified(team):
    legacy = team.cwd / ".claude/memory"
    write(legacy / "MEMORY.md", "# Memory\n\n- [Tax](tax.md) — tax\n- Releases are cut on Tuesdays.\n")
    write(
        legacy / "tax.md",
        note(
            "tax",
            "Rounding in services/billing/src/tax.py is per line.\n\n```sh\nmake tax\n```",
            "Auditors ask for it",
        ),
    )
    write(legacy / "leak.md", fake_token())
    write(
        team.cwd / ".github/memory/notes.md",
        "## Gotchas\n\n- Totals are integer cents.\n- The checkout page caches prices.\n",
    )
    copied = write(team.home / "old/x.md", "Node 20 is the oldest that works.\n")
    status = f"## Status\n\n- {TODAY} Cart rewrite merged.\n- {TODAY} Coupons are not done yet.\n"
    write(
        team.graph / "checkout.md",
        node(f"## Facts\n\n- Totals are integer cents.\n- Totals are integer cents.\n\n{status}"),
    )
    before = snapshot(team.cwd)
    plan = team.json("node", "recompact", "--from", copied.parent)["result"]
    assert snapshot(team.cwd) == before
    assert plan["pruned"] == [f"{TODAY} Cart rewrite merged."]
    assert plan["lines_before"]
    assert plan["lines_after"]
    assert "holds a secret" in str(plan["judgement"])

    team.acc("node", "recompact", "--apply", "--from", copied.parent)
    after = {path: data.decode() for path, data in snapshot(team.graph).items()}
    assert all(words in after["billing.md"] for words in ("is per line.", "make tax", "Auditors ask for it"))
    assert after["checkout.md"].count("integer cents") == 1
    assert "Coupons" in after["checkout.md"]
    assert "## Gotchas\n\n- The checkout page caches prices." in after["checkout.md"]
    assert "Tuesdays" in after["workspace.md"]
    assert "Node 20" in after["workspace.md"]
    assert fake_token() not in str(after)
    assert copied.exists()
    assert list(snapshot(legacy)) == ["leak.md"]
    assert not (team.cwd / ".github/memory").exists()
    assert team.json("node", "recompact", "--apply", "--from", copied.parent)["result"]["nodes"] == {}


def test_recompact_splits_a_node_over_the_cap_into_linked_children(team):
    cart = "".join(f"- apps/checkout/src/f{number}.ts is generated.\n" for number in range(30))
    write(team.graph / "checkout.md", node(facts(200) + cart))
    team.acc("node", "recompact", "--apply")
    after = {path[:-3]: data.decode() for path, data in snapshot(team.graph).items() if path != "MEMORY.md"}
    assert all("".join(after.values()).count(f"{x}\n") == 1 for x in (facts(200) + cart).splitlines()[2:])
    assert len(after) > 2
    assert all(f"[[{name}]]" in after["checkout"] for name in after.keys() - {"checkout"})
    assert team.codes() == []


def test_promote_takes_a_rewrite_and_leaves_a_pointer(team):
    how_to = "To release you first bump the version, then run `make dist` and upload the result by hand"
    write(
        team.graph / "checkout.md",
        node(f"## Facts\n\n- Totals are integer cents.\n- {how_to} → promote?\n- Tags are signed.\n"),
    )
    promote, before = ("node", "promote", "checkout", "--skill", "release"), snapshot(team.cwd)
    assert "rewrite" in team.refused(*promote, stdin=f"# Release\n\n1. {how_to.upper()}.\n")
    assert "kebab" in team.refused(*promote[:-1], "../x", stdin="Steps.")
    assert snapshot(team.cwd) == before
    team.acc(*promote, "--description", "Cut a release", stdin="1. Raise the version.\n2. Run `make dist`.\n")
    team.acc(*promote, "--entry", "are signed", stdin="3. Sign with your key.\n")
    skill = Document((team.cwd / ".agents/skills/release/SKILL.md").read_text())
    assert skill.values() == {"name": "release", "description": "Cut a release"}
    assert "2. Run" in skill.body
    assert "3. Sign" in skill.body
    pointer = "## Pointers\n\n- Skill `.agents/skills/release/SKILL.md`: Cut a release\n"
    assert (team.graph / "checkout.md").read_text() == node(
        f"## Facts\n\n- Totals are integer cents.\n\n{pointer}", updated=MONTH
    )


@pytest.mark.parametrize(
    "pair",
    [
        ("Scale the workers up on Friday", "Scale the workers down on Friday"),
        ("Refund offset is +1 day", "Refund offset is -1 day"),
        ("Copy rows from staging to prod", "Copy rows to staging from prod"),
        ("Coupons may be stacked", "Coupons must be stacked"),
        ("Clean up with `git branch -d`", "Clean up with `git branch -D`"),
    ],
)
def test_a_small_word_makes_another_fact(team, pair):
    team.acc("node", "add", pair[0], "--node", "checkout")
    assert team.json("node", "add", pair[1], "--node", "checkout", check=False)["result"]["close"] == [
        pair[0]
    ]
    team.acc("node", "add", pair[1], "--node", "checkout", "--force")
    assert all(entry in (team.graph / "checkout.md").read_text() for entry in pair)


def test_headings_keep_their_meaning(team):
    regions = "## Facts\n\n### EU\n\n- Refunds take 14 days.\n\n### US\n\n- Refunds take 14 days.\n"
    write(team.graph / "checkout.md", node(regions))
    steps = (
        "## Never do these\n\n- Force-push to main\n\n## Release\n\n1. Tag it\n2. Build tools/billing/a.py\n"
    )
    write(team.cwd / ".claude/memory/notes.md", steps)
    write(team.cwd / ".claude/memory/workers.md", note("workers", "Restart the workers."))
    write(
        team.cwd / ".claude/memory/MEMORY.md",
        line("workers", "do not restart the workers") + "\n## Deploy on Mondays\n",
    )
    team.acc("node", "add", "- Prices include tax", "--node", "checkout")
    team.acc("node", "recompact", "--apply")
    after = b"".join(snapshot(team.graph).values()).decode()
    assert regions.replace("### EU", "- Prices include tax\n\n### EU") in after
    assert "- Never do these: Force-push to main" in after
    assert "- Release:\n  1. Tag it\n  2. Build" in after
    assert "do not restart" in after
    assert "Deploy on Mondays" in after


def test_a_hook_taken_from_an_entry_follows_its_correction(team):
    team.acc("node", "add", "Tax is per order", "--path", FILES[2])
    team.acc("node", "add", "Tax is per line", "--replaces", "per order")
    assert "per order" not in (team.graph / "MEMORY.md").read_text()


def test_a_lone_plain_index_is_no_graph(fresh):
    write(fresh.project() / ".agents/memory/MEMORY.md", "## Decisions\n\n- 2026-01-02 we use pnpm\n")
    assert fresh.codes() == ["ACC005"]


def test_fix_keeps_the_line_of_each_file_that_is_no_node(team):
    lines = "- [[tax]] `services/**` — rules\n- [[tips]] `tools/**` — rules\n"
    write(team.graph / "MEMORY.md", INDEX + lines)
    for name in ("tax", "tips"):
        write(team.graph / f"old/{name}.md", node(name=name))
    team.acc("check", "--fix", check=False)
    assert lines in (team.graph / "MEMORY.md").read_text()


def test_a_node_has_its_true_age_and_an_entry_can_be_removed(user):
    write(user.cwd / "pay/a.py", "")
    user.acc("node", "init")
    user.acc("node", "add", "Amounts are in cents.", "--path", "pay")
    user.acc("node", "add", "Webhooks may repeat.", "--path", "pay")
    user.acc("search", "warm")
    assert "dated just now" in user.touch("pay/a.py")
    assert "acc node remove" in user.refused("forget", "pay")
    user.acc("node", "remove", "in cents")
    assert "cents" not in "".join(data.decode() for data in snapshot(user.cwd / ".agents").values())
    user.acc("node", "remove", "Webhooks")
    assert list(snapshot(user.cwd / ".agents/memory")) == ["MEMORY.md"]
    assert user.codes() == []


def test_an_old_month_is_not_made_new_by_a_clone(user):
    month = utc("%Y-%m", time.time() - 100 * 86400)
    write(
        user.cwd / ".agents/memory/pay.md",
        f"---\nnode: pay\nscope: .\nupdated: {month}\n---\n\n## Facts\n\n- A.\n",
    )
    assert user.json("list")["result"]["notes"][0]["age_days"] >= 100
