"""Local notes."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.machine import fake_token, snapshot, write

FILE = "src/auth/deep/login.py"


ENTRY = r"(?m)^## \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"


def lay_out(machine):
    machine.project(files=[FILE, "other/a.py"])
    write(machine.cwd / "AGENTS.md", "Root contract.\n")
    write(machine.cwd / "src/auth/AGENTS.md", "Auth contract.\n")
    machine.memory = machine.cwd / "src/auth/.acc-memory.md"
    return machine


@pytest.fixture
def p(fresh):
    return lay_out(fresh)


def long_memory():
    entries = "".join(
        f"## 2026-01-{day:02}T00:00:00Z\n\nDAY{day:02} {'笔记 ' * 150}\n\n" for day in range(1, 29)
    )
    return f"## Gotchas\n\n- STANDING\n\n{entries}## Open Questions\n\n- OPEN\n"


def test_add_goes_to_the_nearest_boundary_and_is_ignored_by_git(p):
    added = p.json("memory", "add", FILE, "First lesson.")["result"]
    assert added == {
        "path": "src/auth",
        "file": "src/auth/.acc-memory.md",
        "action": "added",
        "bytes": p.memory.stat().st_size,
    }
    p.acc(
        "memory",
        "add",
        "login.py",
        "- No retries.",
        "--section",
        "tried and rejected",
        cwd=p.cwd / "src/auth/deep",
    )
    p.acc("memory", "add", "src/auth", stdin="Second.\n## 2020-01-01T00:00:00Z\n## Gotchas\n```\n")
    p.acc("memory", "add", "src/auth", "No caching.", "--section", "Tried & Rejected")
    p.acc("memory", "add", "other", "At the root.")
    assert len(re.findall(ENTRY, p.memory.read_text())) == 2
    assert "\n## Gotchas" not in p.memory.read_text()
    assert (
        p.acc("memory", "show", FILE, "--section", "Tried & Rejected").stdout
        == "- No retries.\n- No caching.\n"
    )
    assert "At the root." in (p.cwd / ".acc-memory.md").read_text()
    assert ".acc-memory.md" not in p.git("status", "--porcelain", "-uall", cwd=p.cwd)


def test_forty_at_once_keep_forty(p):
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda n: p.acc("memory", "add", FILE, f"Lesson {n}."), range(40)))
    assert (
        len(set(re.findall(r"Lesson \d+", p.memory.read_text())))
        == 40
        == len(re.findall(ENTRY, p.memory.read_text()))
    )
    assert (p.cwd / ".gitignore").read_text() == ".acc-memory.md\n"


def test_add_refuses_what_it_should(p):
    (p.cwd / "out").symlink_to(p.home)
    (p.cwd / ".acc-memory.md").symlink_to(p.cwd / "other/a.py")
    before = snapshot(p.cwd)
    for args in (
        ["missing.py", "x"],
        ["..", "x"],
        ["out", "x"],
        ["other", "x"],
        [FILE, " "],
        [FILE, fake_token()],
        [FILE, "x", "--section", "Misc"],
    ):
        p.refused("memory", "add", *args)
    assert snapshot(p.cwd) == before


def test_clear_needs_force_and_keeps_the_file(p):
    assert p.json("memory", "show", FILE)["result"]["exists"] is False
    assert p.codes() == []
    write(p.memory, "A lesson.\n")
    assert "--force" in p.refused("memory", "clear", FILE)
    assert p.memory.read_text()
    p.acc("memory", "clear", FILE, "--force")
    shown = p.json("memory", "show", FILE)["result"]
    assert (shown["exists"], shown["contents"], p.codes(), p.codes("--verbose")) == (True, "", [], ["ACC051"])


def test_a_file_that_is_not_utf8_is_named_and_never_touched(p):
    write(p.memory, b"caf\xe9\n")
    assert "UTF-8" in p.refused("memory", "show", FILE)
    assert "UTF-8" in p.refused("memory", "add", FILE, "x")
    context = p.json("context", FILE, "--include", "memory")
    assert "contents" not in context["result"]["sections"]["memory"]
    assert context["diagnostics"][0]["code"] == "ACC052"
    assert p.codes() == ["ACC052"]
    assert p.memory.read_bytes() == b"caf\xe9\n"


def test_the_other_diagnostics(p):
    write(p.cwd / ".acc/config/config.yaml", "memory:\n  warn_bytes: 20\nother_tool: [1]\n")
    (p.cwd / "AGENTS.md").unlink()
    write(p.cwd / ".acc-memory.md", "Root.\n")
    write(p.cwd / "other/.acc-memory.md", "Orphan.\n")
    write(p.memory, "More than twenty bytes of lessons.\n")
    p.git("add", "-f", ".acc-memory.md", cwd=p.cwd)
    before = snapshot(p.cwd)
    assert sorted((f["code"], f["severity"], f["path"]) for f in p.findings("--fix")) == [
        ("ACC050", "warning", "other/.acc-memory.md"),
        ("ACC053", "warning", ".acc-memory.md"),
        ("ACC054", "info", "src/auth/.acc-memory.md"),
    ]
    assert p.json("search", "orphans")["result"]["hits"][0]["lines"] == {"1": "Orphan."}
    assert snapshot(p.cwd) == before


def test_inspect_shows_contents_only_when_asked(p):
    write(p.memory, "A lesson.\n")
    found = p.json("inspect", FILE)["result"]
    assert (found["boundary"], found["contract"], found["memory"]["exists"]) == (
        "src/auth",
        "src/auth/AGENTS.md",
        True,
    )
    assert "A lesson" not in str(found) + p.acc("inspect", FILE).stdout + p.acc("context", FILE).stdout
    assert p.json("inspect", FILE, "--with-memory")["result"]["memory"]["contents"] == "A lesson.\n"


@pytest.mark.parametrize("limit", [1500, 4000, 9001])
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_context_keeps_standing_sections_and_the_newest_entries_within_the_limit(p, limit, flags):
    write(p.memory, long_memory())
    printed = p.acc("context", FILE, "--include", "memory", "--max-bytes", limit, *flags).stdout
    assert limit - 1200 < len(printed.encode()) <= limit
    assert "\ufffd" not in printed
    assert all(kept in printed for kept in ("STANDING", "OPEN", "DAY28", "older entries"))
    assert "DAY01" not in printed
    assert printed.index("Root contract") < printed.index("Auth contract")
    if flags:
        memory = json.loads(printed)["result"]["sections"]["memory"]
        assert memory["provenance"] == {"kind": "memory", "source": "src/auth/.acc-memory.md"}
        assert memory["Gotchas"] == "- STANDING"
        assert json.loads(printed)["truncated"]


@pytest.mark.parametrize(
    "config",
    [
        "memory: [",
        "- a",
        "memory: 3",
        "memory: {warn_bytes: lots}",
        "a: &x 1\nb: *x",
        "memory: {timestamp_format: unix}",
    ],
)
def test_a_malformed_config_is_an_error_for_commands_and_nothing_to_hooks(fresh, config):
    user = lay_out(fresh.install())
    write(user.memory, "A lesson.\n")
    write(user.cwd / ".acc/config/config.yaml", config)
    assert "config.yaml is malformed" in user.refused("memory", "add", FILE, "x")
    assert "A lesson." in user.touch(FILE)


def test_the_date_format_and_crlf_are_kept(p):
    write(p.cwd / ".acc/config/config.yaml", "\ufeffmemory:\r\n  timestamp_format: Date\r\n")
    write(p.memory, "Old.\r\n")
    p.acc("memory", "add", FILE, "New.")
    assert re.fullmatch(rb"Old.\r\n\r\n## \d{4}-\d\d-\d\d\r\n\r\nNew.\r\n", p.memory.read_bytes())


def test_init_seeds_once_and_without_credentials(fresh):
    root = fresh.project(origin="https://me:" + "pw-123@example.com/acme/shop.git")
    write(root / ".gitignore", "dist")
    fresh.acc("init")
    after = snapshot(root)
    assert after[".gitignore"] == b"dist\n.acc-memory.md\n"
    assert b"from https://example.com/acme/shop.git" in after[".acc-memory.md"]
    fresh.acc("init")
    assert snapshot(root) == after


def test_build_writes_contracts_for_packages_and_overwrites_nothing(fresh):
    root = fresh.project(
        files=[
            "packages/ui/src/a/b.ts",
            "packages/api/main.go",
            "src/auth/x/a.py",
            "docs/a.md",
            "tests/t.py",
            "dist/a.js",
        ]
    )
    write(root / "packages/ui/package.json", '{"description": "Shared widgets"}')
    write(root / "packages/api/AGENTS.md", "Mine.\n")
    write(root / "src/auth/.acc-memory.md", "Kept.\n")
    before = snapshot(root)
    assert fresh.json("build")["result"]["missing"] == ["packages/ui", "src/auth"]
    assert snapshot(root) == before
    fresh.acc("build", "--yes")
    after = snapshot(root)
    assert before.items() <= after.items()
    assert b"Shared widgets" in after["packages/ui/AGENTS.md"]
    assert after.keys() - before.keys() == {
        ".gitignore",
        "packages/ui/AGENTS.md",
        "packages/ui/.acc-memory.md",
        "src/auth/AGENTS.md",
    }


def test_a_boundarys_notes_arrive_once_with_pointers(fresh):
    user = lay_out(fresh.install())
    write(user.memory, long_memory() + f"- {fake_token()}\n")
    write(user.cwd / ".acc-memory.md", "ROOT-LESSON\n")
    context = user.touch(FILE)
    assert context.index("STANDING") < context.index("DAY28") < context.index("DAY27")
    assert "DAY01" not in context
    assert f"{user.cwd}/src/auth/AGENTS.md" in context
    assert f"- notes on an enclosing folder — {user.cwd}/.acc-memory.md" in context
    assert len(context) <= 6000
    assert "ROOT-LESSON" not in context
    assert fake_token() not in context
    assert user.touch("src/auth/b.py", "Edit") == ""
    assert "ROOT-LESSON" in user.touch("other/a.py")


def use_model(machine, lessons, score="95", prelude=""):
    script = f'cat > "$HOME/asked"; {prelude}\n'
    script += 'grep -q "Score the" "$HOME/asked" && cat "$HOME/score" || cat "$HOME/lessons"'
    machine.git("add", FILE, cwd=machine.cwd)
    write(machine.home / "lessons", lessons)
    write(machine.home / "score", score)
    machine.acc("config", "set", "engine.command", f"sh {write(machine.home / 'model.sh', script)}")


def test_the_engine_writes_only_new_lessons_without_secrets_and_only_when_asked(p):
    write(p.cwd / FILE, f"token = '{fake_token()}'\n")
    write(p.memory, "Sessions expire after an hour of idling.\n")
    lessons = [
        "Sessions expire after an hour of idling",
        f"Use {fake_token()}",
        *(f"alpha{n} beta{n}" for n in range(6)),
    ]
    use_model(p, f"Here you are:\n```json\n{json.dumps({'lessons': lessons})}\n```")
    before = snapshot(p.cwd)
    assert "alpha0" in p.acc("engine", "src/auth").stdout
    assert snapshot(p.cwd) == before
    assert fake_token() not in p.acc("engine", "src/auth", "--apply").stdout + (p.home / "asked").read_text()
    assert re.findall(r"alpha\d", p.memory.read_text()) == ["alpha0", "alpha1", "alpha2"]


@pytest.mark.parametrize(("score", "written"), [("69", False), ('{"score": 70}', True)])
def test_the_supervisor_decides_by_the_projects_threshold(p, score, written):
    write(
        p.cwd / ".acc/config/config.yaml",
        "engine:\n  command: touch /tmp/never\n  supervisor: {enabled: yes, threshold: 70}\n",
    )
    use_model(p, '["A lesson."]', score)
    p.acc("engine", "src/auth", "--apply")
    assert p.memory.exists() == written


@pytest.mark.parametrize(
    "model",
    [
        {"lessons": "I cannot help."},
        {"lessons": "[1]"},
        {"lessons": ""},
        {"score": "high"},
        {"prelude": "exit 3"},
        {"prelude": "sleep 60"},
    ],
)
def test_a_failed_or_garbled_model_writes_nothing(p, model):
    use_model(p, **{"lessons": '["A lesson."]', **model})
    p.acc("config", "set", "engine.timeout_seconds", "2")
    before = snapshot(p.cwd)
    assert "Nothing was written" in p.refused("engine", "--apply", "--supervisor")
    assert snapshot(p.cwd) == before


def test_notes_in_a_submodule_are_ignored_by_the_submodule(p):
    p.git("init", "-q", cwd=p.memory.parent)
    p.acc("memory", "add", FILE, "-h is the host, not help")
    assert "-h is the host" in p.memory.read_text()
    assert ".acc-memory.md" not in p.git("status", "--porcelain", cwd=p.memory.parent)


def test_the_engine_keeps_a_correction(p):
    write(p.memory, "Tokens must be refreshed before the retry loop starts.\n")
    use_model(p, '["Tokens must never be refreshed before the retry loop starts."]')
    p.acc("engine", "src/auth", "--apply")
    assert "never" in p.memory.read_text()
