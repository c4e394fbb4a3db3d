"""Writing, checking, tidying and verifying the personal store."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from acc_hooks.notes.frontmatter import Document
from tests.support.machine import fake_token, line, note, snapshot, write

FACT = "Staging uses port 6543 for Postgres, because pgbouncer sits in front of it."


def test_remember_writes_a_note_as_claude_code_would(m):
    m.acc(
        "remember",
        "--name",
        "DB Port",
        "--description",
        "a: b # c",
        "--paths",
        "db/{a,b}/**,*.sql",
        "--keywords",
        "no",
        stdin=FACT,
    )
    head = yaml.safe_load(Document(m.read("db-port.md")).block)
    assert (list(head), head["description"]) == (["name", "description", "metadata"], "a: b # c")
    assert (head["metadata"]["paths"], head["metadata"]["keywords"]) == (["db/{a,b}/**", "*.sql"], ["no"])
    assert m.read().endswith("- [Db port](db-port.md) — a: b # c\n")
    assert m.codes() == [] and FACT in m.touch("db/a/x.py")


def test_a_new_domain_gets_a_row_that_routes(m):
    m.acc("remember", FACT, "--domain", "databases")
    m.acc("remember", "Carts expire after an hour.", "--domain", "shop")
    assert "Carts expire" in m.start() and "domain index" in m.prompt("which database is it?")
    assert m.codes() == []


def test_remember_refuses_secrets_repeats_and_escapes(m):
    path = m.json("remember", FACT)["result"]["path"]
    before = snapshot(m.home / "memory")
    assert fake_token() not in m.refused("remember", f"use {fake_token()}")
    assert path in m.refused("remember", FACT.replace("uses", "is using").lower())
    for args in (
        ["x y z", "--name", "../out"],
        ["x y z", "--domain", "../out"],
        [" "],
        ["x" * 2**16, "--description", "y " * 9000],
    ):
        m.refused("remember", *args)
    assert snapshot(m.store) == before
    assert m.json("remember", FACT, "--force")["result"]["path"] != path
    assert (
        m.json("remember", "The index name is safe.", "--name", "memory")["result"]["path"].lower()
        != "memory.md"
    )


def test_parallel_writers_lose_nothing(m):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: m.acc("remember", f"Fact {n}", "--name", "same", "--force"), range(12)))
    assert len(set(re.findall(r"\(same\S*\.md\)", m.read()))) == 12 == len(list(m.store.glob("same*")))


def test_forget_removes_only_its_own_link_and_can_be_undone(m):
    m.write(
        "MEMORY.md", "Prose.\r\n- [A](a.md), [B](b.md)\r\n- [A again](a.md) — wrapped\r\n  over lines\r\n"
    )
    m.write("a.md", note("a"))
    m.write("b.md", note("b", "See [[a]]."))
    assert "still link to it: b.md" in m.acc("forget", "a").stdout
    assert (m.store / "MEMORY.md").read_bytes() == b"Prose.\r\n- [B](b.md)\r\n"
    m.acc("restore", "a")
    assert m.read("a.md") == note("a") and "is an index" in m.refused("forget", "MEMORY")


MARKERS = f"{'<' * 7} HEAD\na\n{'=' * 7}\nb\n{'>' * 7} x\n"
ROUTER = "| Domain | Index | Load when |\n|---|---|---|\n"
FAULTS = {
    "ACC001": {"b.md": note("b", "Unlisted words.")},
    "ACC002": {"MEMORY.md": line("a") + line("gone")},
    "ACC003": {"MEMORY.md": line("a") * 2},
    "ACC004": {"MEMORY.md": "# Title\n" * 200 + line("a")},
    "ACC005": {"MEMORY.md": line("a") + "- Always use tabs in this repo\n"},
    "ACC006": {"MEMORY.md": line("a", "long " * 50)},
    "ACC007": {"MEMORY.md": f"{ROUTER}| x | [x](x-index.md) | ex |\n\n{line('a')}"},
    "ACC008": {"a.md": "Just text.\n"},
    "ACC009": {"a.md": note("a", description="rule: no colons")},
    "ACC010": {"a.md": "---\nname: a\n"},
    "ACC011": {
        "a.md": note("a", FACT),
        "b.md": note("b", f"{FACT} Really."),
        "MEMORY.md": line("a") + line("b"),
    },
    "ACC012": {"a.md": note("a", fake_token())},
    "ACC013": {"a.md": note("a", MARKERS)},
    "ACC014": {"a.md": note("a", "<!-- acc:conflict: both kept -->")},
    "ACC015": {"a.md": note("a", "[[unwritten]]")},
    "ACC016": {"a.md": "x" * (2**20 + 1)},
    "ACC017": {"a.md": note("a", paths="a*" * 20)},
    "ACC018": {"x-index.md": line("a")},
}
FIXABLE = ("ACC001", "ACC002", "ACC003", "ACC009", "ACC018")


@pytest.mark.parametrize("code", FAULTS)
def test_each_fault_has_its_code_and_only_safe_ones_are_fixed(fresh, code):
    fresh.adopt().learn("a")
    for path, content in FAULTS[code].items():
        fresh.write(path, content)
    before = snapshot(fresh.store)
    (found,) = fresh.findings()
    assert found["code"] == code and found["line"] and found["remedy"] and fake_token() not in str(found)
    statuses = [fresh.acc("check", *flag, check=False).returncode for flag in ([], ["--strict"])]
    assert (
        statuses == [found["severity"] == "error", found["severity"] != "info"]
        and snapshot(fresh.store) == before
    )
    assert fresh.codes("--fix") == ([] if code in FIXABLE else [code])
    assert (snapshot(fresh.store) == before) == (code not in FIXABLE)


def test_fix_keeps_prose_order_and_line_ends_and_does_nothing_twice(m):
    kept = "\ufeff# Mine\r\n\r\nSee [the wiki](gone.md) first.\r\n\r\n- AGENTS.md is short\r\n- [B](b.md): bee\r\n"
    m.write("MEMORY.md", f"{kept}- [Dead](dead.md) — x\r\n- [Moved](a.md) — ay\r\n")
    for path in ("b", "sub/a", "new"):
        m.write(f"{path}.md", note(path[-1], f"Body of {path}.", description="see issue #12"))
    m.acc("check", "--fix", check=False)
    assert (
        m.store / "MEMORY.md"
    ).read_bytes().decode() == f"{kept}- [Moved](sub/a.md) — ay\r\n- [W](new.md) — see issue #12\r\n"
    assert yaml.safe_load(Document(m.read("b.md")).block)["description"] == "see issue #12"
    assert m.json("check", "--fix", check=False)["result"]["fixed"] == []


def test_the_agent_hears_at_once_about_a_bad_write_and_nothing_about_a_good_one(m):
    m.learn("ports", FACT)
    assert m.touch(m.store / "ports.md", "Write") + m.touch(m.store / "MEMORY.md", "Edit") == ""
    assert "near-duplicate" in m.touch(m.write("again.md", note("again", FACT)), "Write")
    assert "not indexed" in m.touch(m.write("lone.md", note("lone")), "Write")
    assert "not indexed" in m.bash("cat > ~/memory/lone.md <<EOF\nx\nEOF")
    said = m.touch(m.write("leak.md", note("leak", fake_token())), "Write")
    assert "leak.md:8 holds a secret" in said and fake_token() not in said


@pytest.fixture
def overgrown(m):
    m.write("MEMORY.md", "# Memory\n\nKeep this sentence.\n\n")
    m.learn("about-me", type="user")
    m.learn("be-brief", type="feedback")
    for heading, topics in (("Notes", ["kafka", "terraform", "redis"]), ("Mobile release", ["xcode"])):
        m.append("MEMORY.md", f"\n## {heading}\n\n")
        for topic in topics:
            for number in range(55):
                m.write(f"{topic}-{number}.md", note(f"{topic}-{number}", f"Body {number} {topic}{number}."))
                m.append("MEMORY.md", line(f"{topic}-{number}", f"{topic} quirk{topic[0]}{number}"))
    m.append("MEMORY.md", "  - a nested remark\n\n## Other\n\n")
    m.learn("loner", "Goes with [[redis-1]].")
    m.sync()
    return m


def test_tidy_loses_no_line_routes_and_is_one_commit(overgrown):
    m = overgrown
    before, head = snapshot(m.store), m.git("rev-parse", "HEAD")
    assert "+++ b/kafka-index.md" in m.acc("tidy").stdout and snapshot(m.store) == before
    m.acc("tidy", "--apply")
    indexes = {path: data.decode() for path, data in snapshot(m.store).items() if data != before.get(path)}
    assert set(before["MEMORY.md"].decode().splitlines()) <= set("".join(indexes.values()).splitlines())
    assert len(m.read().splitlines()) < 25 and "(about-me.md)" in m.read() and "(be-brief.md)" in m.read()
    assert "(loner.md)" in indexes["redis-index.md"] and "nested remark" in indexes["mobile-release-index.md"]
    assert not {"ACC001", "ACC002", "ACC004", "ACC007", "ACC018"} & set(m.codes())
    for topic in ("kafka", "terraform", "redis", "xcode"):
        assert m.prompt(f"a question on {topic}").count("(domain index") == 1
    assert "Nothing" in m.acc("tidy").stdout and m.git("rev-parse", "HEAD^") == head
    m.git("revert", "--no-edit", "HEAD")
    assert snapshot(m.store) == before and m.sync().ok


def test_stale_gives_reasons_and_verify_clears_them(m):
    write(m.cwd / "src/changed.py", "")
    m.git("add", "-A", cwd=m.cwd)
    m.git("commit", "-m", "change", cwd=m.cwd)
    last_month = time.strftime("%F", time.gmtime(time.time() - 30 * 86400))
    m.learn("old", modified="2020-01-01T00:00:00.000Z")
    m.learn("gone", "See src/gone.py.")
    m.learn("changed", "See src/changed.py.", modified=last_month)
    m.learn("popular", keywords="zebra")
    m.learn("fine", "See src/changed.py.")
    for number in range(5):
        m.prompt("zebra", session=f"s{number}")
    reasons = {found["path"]: found["reasons"][0] for found in m.json("stale")["result"]["notes"]}
    wanted = {
        "old.md": "old",
        "gone.md": "gone",
        "changed.md": "changed since",
        "popular.md": "delivered 5 times",
    }
    assert reasons.keys() == wanted.keys() and all(wanted[path] in reasons[path] for path in wanted)
    before = m.read("old.md")
    for name in ("old", "changed", "popular"):
        m.acc("verify", name)
    assert re.sub(r"  verified: \d{4}-\d\d-\d\d\n", "", m.read("old.md")) == before
    assert [found["path"] for found in m.json("stale")["result"]["notes"]] == ["gone.md"]


def test_fix_and_forget_keep_what_a_line_says_of_its_own(m):
    own = [
        "- **NEVER run on prod:** [Aye](a.md)",
        "- [G](gone.md) — g\n  Deploy only after approval.",
        "- [H](gone2.md) — see [the runbook](https://example.com/run)",
        "- [Design](docs/design.md) — in the shop repo",
        "- Always use pnpm, never npm (background in [Bee](b.md))",
    ]
    m.learn("a")
    m.learn("b")
    m.append("MEMORY.md", "\n".join([*own, line("dead", "UNCOMMITTED")]))
    m.acc("check", "--fix", check=False)
    assert (
        all(kept in m.read() for kept in own)
        and "UNCOMMITTED" in m.git("log", "-p")
        and "dead" not in m.read()
    )
    m.acc("forget", "b")
    assert "- Always use pnpm, never npm (background in Bee)" in m.read()


def test_a_projects_first_note_is_led_to_its_domain(m):
    said = m.touch(m.write("shop/carts.md", note("carts")), "Write")
    assert f"{m.store}/shop/MEMORY.md" in said and "repo:acme/shop" in said
    assert (
        m.codes("--fix") == [] and "repo:acme/shop" in m.read() and "(carts.md)" in m.read("shop/MEMORY.md")
    )


def test_a_superseded_note_is_marked_and_needs_no_index_line(m):
    m.write("old.md", note("old", "Zebras use port 1."))
    m.learn("new", supersedes="old")
    assert m.codes() == []
    assert all(
        "superseded" in m.acc(*args).stdout for args in (["list"], ["show", "old"], ["search", "zebra"])
    )


def test_tidy_leaves_a_qualified_list_and_a_short_index_alone(m):
    m.append("MEMORY.md", "\n## Clusters\n\nThese apply only to the EU cluster:\n\n")
    for number in range(4):
        m.learn(f"kafka-{number}")
    assert m.json("tidy")["result"]["moved"] == {}
