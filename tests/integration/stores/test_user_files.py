"""Nothing of ours destroys text."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.machine import line, note, snapshot, write


def save(user, name, content, **fields):
    file = user.write(name, content)
    return user.tool("Write", {"file_path": str(file), "content": content}, **fields)


@pytest.mark.parametrize("agents", [("a1", "a2"), ("", "")])
def test_two_notes_that_are_saved_under_one_name_both_survive(user, agents):
    bodies = ["The cache is cold on Mondays.", "Retries need a jitter of five seconds."]
    for agent, body in zip(agents, bodies, strict=True):
        save(user, "findings.md", note("findings", body, "Findings" if agent else body), agent_id=agent)
    assert bodies[0] in user.read("shop/findings.md")
    assert bodies[1] in user.read("shop/findings-2.md")


UNCOMMITTABLE = {
    "ignored": lambda user: user.write(".gitignore", "odd.md\n"),
    "too large": lambda user: user.append("odd.md", "x\n" * 6 * 2**20),
    "secret": lambda user: user.append("odd.md", "gh" + "p_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6\n"),
    "markers": lambda user: user.append("odd.md", f"{'<' * 7} a\n1\n{'=' * 7}\n2\n{'>' * 7} b\n"),
    "commits are refused": lambda user: user.git("switch", "-qc", "other"),
}


@pytest.mark.parametrize("why", UNCOMMITTABLE)
def test_a_forgotten_note_that_no_commit_has_comes_back(user, why):
    user.learn("odd")
    UNCOMMITTABLE[why](user)
    before = user.read("odd.md")
    assert "brings it back" in user.acc("forget", "odd").stdout
    assert not (user.store / "odd.md").exists()
    assert "odd.md" in user.acc("restore").stdout
    user.acc("restore", "odd")
    assert user.read("odd.md") == before
    assert line("odd") in user.read()


def test_a_path_restores_that_file_and_no_namesake(user):
    user.learn("ports")
    user.acc("edit", "ports", "--domain", "ops")
    assert "no note called" in user.refused("restore", user.store / "shop/ports.md")


def test_a_committed_note_needs_no_copy(user):
    user.learn("one")
    result = user.json("forget", "one")["result"]
    assert (result["restorable"], result["copy"]) == (True, "")


def test_each_version_of_an_ignored_note_is_listed_and_can_be_restored(user):
    user.write(".gitignore", "odd.md\n")
    user.learn("odd", "First.")
    for text in ("Second.", "Third."):
        user.acc("edit", "odd", "--text", text)
    oldest = user.json("log", "odd")["result"]["events"][-1]["revision"]
    user.acc("restore", "odd", "--from", oldest)
    assert "First." in user.read("odd.md")
    user.acc("restore", "odd")
    assert "Third." in user.read("odd.md")


def test_held_text_is_held_again_when_it_is_restored(office):
    machine = office.machine
    office.at_home().save("mine", "MINE-1.", type="feedback")
    machine.sync()
    machine.append("mine.md", "JOB-1.\n")
    office.at_work().report("Edit", file_path=str(machine.store / "mine.md"))
    machine.acc("forget", "mine")
    machine.sync()
    machine.acc("restore", "mine")
    assert "JOB-1." in machine.read("mine.md")
    assert "JOB-1." in machine.acc("release").stdout


@pytest.mark.parametrize(
    "name", ["deploys.md", "search-index.md", "archive-policy.md", "ops/index-rebuild.md"]
)
@pytest.mark.parametrize(
    "command", ["check --fix", "forget one", "edit one --description New", "tidy --apply"]
)
def test_a_note_that_ends_in_links_is_not_edited_as_an_index(user, name, command):
    up = "../" * name.count("/")
    source = f"# Deploys\n\nOnly on Tuesdays.\n\n## Related\n\n- [one]({up}one.md) — About one\n- [gone]({up}gone.md)\n"
    user.write(name, source)
    user.append("MEMORY.md", f"- [Deploys]({name}) — when\n")
    user.learn("one")
    user.write("ops/unlisted.md", note("unlisted"))
    user.acc(*command.split(), check=False)
    assert user.read(name) == source
    assert user.git("log", "--format=%s", "-1", "--", name)


# The inbox


@pytest.fixture
def inbox(user):
    user.install("--host", "codex")
    start = user.start(command=user.hook_command("SessionStart", user.home / ".codex/hooks.json"))
    user.settle()
    return Path(re.search(r"(/\S+/\.acc-inbox-\w+)/", start)[1])


def stop(user, **fields):
    user.hook("Stop", command=user.hook_command("Stop", user.home / ".codex/hooks.json"), **fields)


def test_what_an_inboxs_index_says_beyond_its_notes_is_saved(user, inbox):
    write(inbox / "ports.md", note("ports"))
    write(
        inbox / "MEMORY.md",
        line("ports", "my own hook") + "- staging needs the VPN, see [runbook](docs/runbook.md)\n",
    )
    stop(user)
    saved = b"".join(snapshot(user.store).values()).decode()
    assert "staging needs the VPN, see [runbook](docs/runbook.md)" in saved
    assert line("ports", "my own hook") in user.read("shop/MEMORY.md")
    assert not inbox.exists()


def test_hooks_that_run_at_once_collect_a_note_once(user, inbox):
    write(inbox / "ports.md", note("ports"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: stop(user), range(4)))
    assert [file.name for file in user.store.rglob("ports*")] == ["ports.md"]


def test_an_inbox_is_collected_for_its_own_project_after_the_agent_has_left(user, inbox):
    write(inbox / "ports.md", note("ports"))
    stop(user, cwd=str(user.project("blog", "git@example.invalid:acme/blog.git")))
    assert (user.store / "shop/ports.md").exists()


# Local notes


@pytest.mark.parametrize("way", ["command", "by hand"])
@pytest.mark.parametrize("is_bare", [False, True])
def test_a_lesson_outlives_its_worktree(user, way, is_bare):
    main = user.cwd
    write(main / "api/AGENTS.md", "# API\n")
    user.git("add", "-A", cwd=main)
    user.git("commit", "-qm", "Start", cwd=main)
    if is_bare:
        user.git("clone", "-q", "--bare", main, main := user.home / "bare.git", cwd=user.home)
    for name in ("first", "second"):
        user.git("worktree", "add", "-q", user.home / name, cwd=main)
    user.cwd = user.home / "first"
    if way == "command":
        user.acc("memory", "add", "api", "Mind the retries.")
    else:
        write(user.cwd / "api/.acc-memory.md", "Mind the retries.\n")
        assert "would go with this worktree" in user.touch("api/.acc-memory.md", "Write")
    user.git("worktree", "remove", user.home / "first", cwd=main)
    for folder in [user.home / "second"] if is_bare else [user.home / "second", main]:
        user.cwd = folder
        assert "Mind the retries." in user.acc("memory", "show", "api").stdout
        assert "Mind the retries." in user.touch("api/app.py", session=user.cwd.name)
        assert not user.git("status", "--porcelain", cwd=user.cwd)


def test_cleared_local_notes_can_be_restored(user):
    user.acc("memory", "add", ".", "Mind the retries.")
    user.acc("memory", "clear", ".", "--force")
    user.acc("restore", ".acc-memory.md")
    assert "Mind the retries." in user.acc("memory", "show", ".").stdout
