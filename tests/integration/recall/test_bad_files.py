"""Whatever a file holds, the other notes are still recalled."""

import random
from unittest import mock

import pytest

from acc_hooks.base import limits
from acc_hooks.recall.cache import indexing
from acc_hooks.recall.finding import ranking
from acc_hooks.setup import doctor
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.user import config
from tests.support.machine import note, write
from tests.support.texts import PIECES


def garbage(chance):
    def junk():
        return "".join(chance.choices(PIECES, k=chance.randrange(12)))

    keys = [
        "name",
        "description",
        "paths",
        "keywords",
        "commands",
        "repos",
        "scope",
        "node",
        "tags",
        "supersedes",
    ]
    head = "".join(f"{key}: {chance.choice(['', '[', '{'])}{junk()}\n" for key in chance.sample(keys, 4))
    rows = f"- [{junk()}]({junk()}.md) — {junk()}\n| {junk()} | [i](f1-index.md) | `{junk()}`, {junk()} |\n"
    return f"---\n{head}---\n{junk()}\n{rows}- [[{junk()}]] `{junk()}` — x\n".encode(
        "utf-8", "surrogateescape"
    )


@pytest.mark.parametrize("seed", range(3))
def test_fuzzed_frontmatter_indexes_and_globs_cost_no_other_note(user, seed):
    chance = random.Random(seed)
    for root in (user.store, user.cwd / ".agents/memory"):
        for number in range(150):
            write(root / f"f{number}{chance.choice(['', '', '-index'])}.md", garbage(chance))
        write(root / "MEMORY.md", b"".join(garbage(chance) for _ in range(30)))
        write(
            root / "good.md",
            note("good", f"GOOD in {root.parent.name}", keywords="zebra", paths="a/b/c/d/**"),
        )
    for command in ("list", "status", "search zebra", "stale", "tidy", "view", "show good"):
        user.acc(*command.split())
    user.findings()
    assert "Memory (acc-hooks)" in user.start()
    assert user.prompt("zebra").count("GOOD in") == 2
    assert user.touch("a/b/c/d/e.py", session="s2").count("GOOD in") == 2
    assert "reading it failed" not in user.acc("status").stdout


def node_with(scopes):
    return f'---\nnode: big\nscope: "{", ".join(scopes)}"\n---\n\n## Facts\n\n- BIG\n'


def test_many_globs_with_many_braces_route(user):
    scopes = [
        f"{{apps,libs,tools,web}}/m{n}/{{src,test,e2e,lib}}/**/*.{{ts,tsx,js,jsx,mjs,cjs}}" for n in range(80)
    ]
    write(user.cwd / ".agents/memory/big.md", node_with(scopes))
    user.learn("zebra", "ZEBRA", keywords="zebra")
    assert "ZEBRA" in user.prompt("zebra")
    assert "BIG" in user.acc("route", "--path", "libs/m79/e2e/a/b.cjs").stdout


def test_globs_past_the_limit_are_named(user):
    write(user.cwd / ".agents/memory/big.md", node_with(f"m{n}/**" for n in range(limits.GLOBS_PER_FILE + 1)))
    assert "big.md: only its first 100 globs are used" in user.acc("status").stdout
    assert "ACC017" in user.codes()


def test_a_glob_that_backtracks_for_ever_costs_only_itself(user):
    user.learn("slow", paths='"*a*a*a*a*a*a*a*[b]"')
    user.learn("zebra", "ZEBRA", paths="src/**")
    assert "ZEBRA" in user.touch(f"src/{'a' * 200}")


def checks_on(machine):
    with machine.entered():
        return doctor.examine(ProjectStores(str(machine.cwd), str(machine.store), config.load()))


def test_a_file_that_breaks_the_reader_is_set_aside_and_named(user):
    user.learn("odd", "ODD")
    user.learn("zebra", "ZEBRA", keywords="zebra")
    with mock.patch.object(indexing, "cited_files", lambda body: 1 / 0 if "ODD" in body else []):
        checks_on(user)
    assert "odd.md: reading it failed with ZeroDivisionError" in user.acc("status").stdout
    assert "ZEBRA" in user.prompt("zebra")
    (user.home / ".local/state/acc-hooks/acc.log").unlink()


def test_doctor_notices_a_store_whose_recall_fails(user):
    with mock.patch.object(ranking, "Ranking", side_effect=KeyError):
        failed = [check.message for check in checks_on(user) if check.status == doctor.FAILED]
    assert [message.partition(".")[0] for message in failed] == ["Nothing can be recalled from ~/memory"]
    (user.home / ".local/state/acc-hooks/acc.log").unlink()
