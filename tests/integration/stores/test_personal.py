"""Writing, checking, tidying and verifying the personal store."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from acc_hooks.notes.frontmatter import Document
from tests.support.machine import fake_token, line, note, snapshot, write

FACT = "Staging uses port 6543 for Postgres, because pgbouncer sits in front of it."


def test_remember_writes_a_note_as_claude_code_would(user):
    user.acc(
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
    head = yaml.safe_load(Document(user.read("db-port.md")).block)
    assert (list(head), head["description"]) == (["name", "description", "metadata"], "a: b # c")
    assert (head["metadata"]["paths"], head["metadata"]["keywords"]) == (["db/{a,b}/**", "*.sql"], ["no"])
    assert user.read().endswith("- [Db port](db-port.md) — a: b # c\n")
    assert user.codes() == []
    assert FACT in user.touch("db/a/x.py")


def test_a_new_domain_gets_a_row_that_routes(user):
    user.acc("remember", FACT, "--domain", "databases")
    user.acc("remember", "Carts expire after an hour.", "--domain", "shop")
    assert "Carts expire" in user.start()
    assert "domain index" in user.prompt("which database is it?")
    assert user.codes() == []


def test_remember_refuses_secrets_repeats_and_escapes(user):
    path = user.json("remember", FACT)["result"]["path"]
    before = snapshot(user.home / "memory")
    assert fake_token() not in user.refused("remember", f"use {fake_token()}")
    assert path in user.refused("remember", FACT.replace("uses", "is using").lower())
    for args in (
        ["x y z", "--name", "../out"],
        ["x y z", "--domain", "../out"],
        [" "],
        ["x" * 2**16, "--description", "y " * 9000],
    ):
        user.refused("remember", *args)
    assert snapshot(user.store) == before
    assert user.json("remember", FACT, "--force")["result"]["path"] != path
    assert (
        user.json("remember", "The index name is safe.", "--name", "memory")["result"]["path"].lower()
        != "memory.md"
    )


def test_parallel_writers_lose_nothing(user):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: user.acc("remember", f"Fact {n}", "--name", "same", "--force"), range(12)))
    assert len(set(re.findall(r"\(same\S*\.md\)", user.read()))) == 12 == len(list(user.store.glob("same*")))


def test_forget_removes_only_its_own_link_and_can_be_undone(user):
    user.write(
        "MEMORY.md", "Prose.\r\n- [A](a.md), [B](b.md)\r\n- [A again](a.md) — wrapped\r\n  over lines\r\n"
    )
    user.write("a.md", note("a"))
    user.write("b.md", note("b", "See [[a]]."))
    assert "still link to it: b.md" in user.acc("forget", "a").stdout
    assert (user.store / "MEMORY.md").read_bytes() == b"Prose.\r\n- [B](b.md)\r\n"
    user.acc("restore", "a")
    assert user.read("a.md") == note("a")
    assert "is an index" in user.refused("forget", "MEMORY")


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
    assert found["code"] == code
    assert found["line"]
    assert found["remedy"]
    assert fake_token() not in str(found)
    statuses = [fresh.acc("check", *flag, check=False).returncode for flag in ([], ["--strict"])]
    assert statuses == [found["severity"] == "error", found["severity"] != "info"]
    assert snapshot(fresh.store) == before
    assert fresh.codes("--fix") == ([] if code in FIXABLE else [code])
    assert (snapshot(fresh.store) == before) == (code not in FIXABLE)


def test_fix_keeps_prose_order_and_line_ends_and_does_nothing_twice(user):
    kept = "\ufeff# Mine\r\n\r\nSee [the wiki](gone.md) first.\r\n\r\n- AGENTS.md is short\r\n- [B](b.md): bee\r\n"
    user.write("MEMORY.md", f"{kept}- [Dead](dead.md) — x\r\n- [Moved](a.md) — ay\r\n")
    for path in ("b", "sub/a", "new"):
        user.write(f"{path}.md", note(path[-1], f"Body of {path}.", description="see issue #12"))
    user.acc("check", "--fix", check=False)
    assert (
        user.store / "MEMORY.md"
    ).read_bytes().decode() == f"{kept}- [Moved](sub/a.md) — ay\r\n- [W](new.md) — see issue #12\r\n"
    assert yaml.safe_load(Document(user.read("b.md")).block)["description"] == "see issue #12"
    assert user.json("check", "--fix", check=False)["result"]["fixed"] == []


def test_the_agent_hears_at_once_about_a_bad_write_and_nothing_about_a_good_one(user):
    user.learn("ports", FACT, type="reference")
    assert user.touch(user.store / "ports.md", "Write") + user.touch(user.store / "MEMORY.md", "Edit") == ""
    assert "near-duplicate" in user.touch(user.write("again.md", note("again", FACT)), "Write")
    assert "not indexed" in user.touch(user.write("lone.md", note("lone", type="reference")), "Write")
    assert "not indexed" in user.bash("cat > ~/memory/lone.md <<EOF\nx\nEOF")
    said = user.touch(user.write("leak.md", note("leak", fake_token())), "Write")
    assert "leak.md:10 holds a secret" in said
    assert fake_token() not in said


@pytest.fixture
def overgrown(user):
    user.write("MEMORY.md", "# Memory\n\nKeep this sentence.\n\n")
    user.learn("about-me", type="user")
    user.learn("be-brief", type="feedback")
    for heading, topics in (("Notes", ["kafka", "terraform", "redis"]), ("Mobile release", ["xcode"])):
        user.append("MEMORY.md", f"\n## {heading}\n\n")
        for topic in topics:
            for number in range(55):
                user.write(
                    f"{topic}-{number}.md", note(f"{topic}-{number}", f"Body {number} {topic}{number}.")
                )
                user.append("MEMORY.md", line(f"{topic}-{number}", f"{topic} quirk{topic[0]}{number}"))
    user.append("MEMORY.md", "  - a nested remark\n\n## Other\n\n")
    user.learn("loner", "Goes with [[redis-1]].")
    user.sync()
    return user


def test_tidy_loses_no_line_routes_and_is_one_commit(overgrown):
    user = overgrown
    before, head = snapshot(user.store), user.git("rev-parse", "HEAD")
    assert "+++ b/kafka-index.md" in user.acc("tidy").stdout
    assert snapshot(user.store) == before
    user.acc("tidy", "--apply")
    indexes = {path: data.decode() for path, data in snapshot(user.store).items() if data != before.get(path)}
    assert set(before["MEMORY.md"].decode().splitlines()) <= set("".join(indexes.values()).splitlines())
    assert len(user.read().splitlines()) < 25
    assert "(about-me.md)" in user.read()
    assert "(be-brief.md)" in user.read()
    assert "(loner.md)" in indexes["redis-index.md"]
    assert "nested remark" in indexes["mobile-release-index.md"]
    assert not {"ACC001", "ACC002", "ACC004", "ACC007", "ACC018"} & set(user.codes())
    for topic in ("kafka", "terraform", "redis", "xcode"):
        assert user.prompt(f"a question on {topic}").count("(domain index") == 1
    assert user.json("tidy")["result"]["moved"] == {}
    assert user.git("rev-parse", "HEAD^") == head
    user.git("revert", "--no-edit", "HEAD")
    assert snapshot(user.store) == before
    assert user.sync().ok


def test_stale_gives_reasons_and_verify_clears_them(user):
    write(user.cwd / "src/changed.py", "")
    write(user.cwd / "src/gone.py", "")
    user.git("add", "-A", cwd=user.cwd)
    user.git("commit", "-m", "change", cwd=user.cwd)
    user.git("rm", "src/gone.py", cwd=user.cwd)
    last_month = time.strftime("%F", time.gmtime(time.time() - 30 * 86400))
    user.learn("old", modified="2020-01-01T00:00:00.000Z")
    user.learn("gone", "See src/gone.py.")
    user.learn("changed", "See src/changed.py.", modified=last_month)
    user.learn("popular", keywords="zebra")
    user.learn("fine", "See src/changed.py.")
    for number in range(5):
        user.prompt("zebra", session=f"s{number}")
    reasons = {found["path"]: found["reasons"][0] for found in user.json("stale")["result"]["notes"]}
    wanted = {
        "old.md": "old",
        "gone.md": "gone",
        "changed.md": "changed since",
        "popular.md": "recalled 5 times",
    }
    assert reasons.keys() == wanted.keys()
    assert all(wanted[path] in reasons[path] for path in wanted)
    before = user.read("old.md")
    for name in ("old", "changed", "popular"):
        user.acc("verify", name)
    assert re.sub(r"  verified: \d{4}-\d\d-\d\d\n", "", user.read("old.md")) == before
    assert [found["path"] for found in user.json("stale")["result"]["notes"]] == ["gone.md"]


def test_fix_and_forget_keep_what_a_line_says_of_its_own(user):
    own = [
        "- **NEVER run on prod:** [Aye](a.md)",
        "- [G](gone.md) — g\n  Deploy only after approval.",
        "- [H](gone2.md) — see [the runbook](https://example.com/run)",
        "- [Design](docs/design.md) — in the shop repo",
        "- Always use pnpm, never npm (background in [Bee](b.md))",
    ]
    user.learn("a")
    user.learn("b")
    user.append("MEMORY.md", "\n".join([*own, line("dead", "UNCOMMITTED")]))
    user.acc("check", "--fix", check=False)
    assert all(kept in user.read() for kept in own)
    assert "UNCOMMITTED" in user.git("log", "-p")
    assert "dead" not in user.read()
    user.acc("forget", "b")
    assert "- Always use pnpm, never npm (background in Bee)" in user.read()


def test_a_projects_first_note_is_led_to_its_domain(user):
    said = user.touch(user.write("shop/carts.md", note("carts")), "Write")
    assert f"{user.store}/shop/MEMORY.md" in said
    assert "repo:acme/shop" in said
    assert user.codes("--fix") == []
    assert "repo:acme/shop" in user.read()
    assert "(carts.md)" in user.read("shop/MEMORY.md")


def test_a_superseded_note_is_marked_and_needs_no_index_line(user):
    user.write("old.md", note("old", "Zebras use port 1."))
    user.learn("new", supersedes="old")
    assert user.codes() == []
    assert all(
        "superseded" in user.acc(*args).stdout for args in (["list"], ["show", "old"], ["search", "zebra"])
    )


def test_tidy_leaves_a_qualified_list_and_a_short_index_alone(user):
    user.append("MEMORY.md", "\n## Clusters\n\nThese apply only to the EU cluster:\n\n")
    for number in range(4):
        user.learn(f"kafka-{number}")
    assert user.json("tidy")["result"]["moved"] == {}
