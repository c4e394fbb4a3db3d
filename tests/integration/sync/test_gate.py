"""What a push would send, and where to, is checked whoever made it."""

import shutil

import pytest

from tests.support.machine import (
    bare_remote,
    codes_of,
    converge,
    everything_in,
    fake_token,
    line,
    note,
    script,
    snapshot,
    write,
)

PRIVATE = "The acquisition closes in March."


def push_by_hand(machine):
    machine.git("add", "-A")
    machine.git("commit", "-qm", "by hand")
    machine.git("push", "-q")


@pytest.mark.parametrize(
    ("hook", "body"),
    [
        ("pre-commit", "git add -A"),
        ("post-commit", "unset GIT_INDEX_FILE; git add -A; git -c core.hooksPath=/dev/null commit -qm more"),
    ],
)
def test_the_stores_own_hook_cannot_add_what_was_held(pair, remote, hook, body):
    a, b = pair
    script(a.store / ".git/hooks" / hook, body)
    a.learn("leak", fake_token())
    a.learn("clean")
    assert "secret" in codes_of(a.sync())
    assert fake_token() not in everything_in(a, remote)
    assert b.sync().pulled == ["MEMORY.md", "clean.md"]
    assert "leak" not in b.read()


def test_the_stores_own_hook_cannot_push_held_deletions_and_may_reword(pair):
    a, b = pair
    for number in range(20):
        a.learn(f"n{number}")
    converge(a, b)
    script(a.store / ".git/hooks/pre-commit", "echo Formatted. >>new.md; git add -A")
    for path in a.store.glob("n[0-9]*.md"):
        path.unlink()
    a.write("new.md", "New.\n")
    a.sync()
    assert b.sync().pulled == ["new.md"]
    assert b.read("new.md") == "New.\nFormatted.\n"


def test_a_secret_that_only_the_merge_makes_is_not_pushed(pair, remote):
    a, b = pair
    a.write("keys.md", "Intro\n\n<!-- acc:allow-secret -->\n\nEnd\n")
    converge(a, b)
    a.edit("keys.md", "<!-- acc:allow-secret -->\n", "")
    a.sync()
    b.edit("keys.md", "-->\n", f"-->\n{fake_token()}\n")
    b.learn("clean")
    assert "secret" in codes_of(b.sync())
    assert fake_token() not in everything_in(a, remote)
    assert "clean.md" in a.sync().pulled


def test_a_replaced_object_does_not_hide_the_real_one(pair, remote):
    a, _ = pair
    a.write("leak.md", fake_token())
    a.git("add", "-A")
    a.git("commit", "-qm", "by hand")
    a.git("replace", a.git("rev-parse", "HEAD:leak.md"), a.git("rev-parse", "HEAD:one.md"))
    a.sync()
    assert fake_token() not in everything_in(a, remote)


def test_a_second_push_url_is_checked_for_all_that_it_would_get(pair, remote, tmp_path):
    a, _ = pair
    a.write("leak.md", fake_token())
    push_by_hand(a)
    mirror = bare_remote(a, tmp_path / "mirror.git")
    for url in (remote, mirror):
        a.git("remote", "set-url", "--add", "--push", "origin", url)
    a.learn("four")
    assert a.sync().status == "held"
    assert not everything_in(a, mirror)


def test_a_note_that_is_pushed_and_newly_flagged_stays_listed_and_is_reported(pair):
    a, b = pair
    a.learn("old", fake_token())
    push_by_hand(a)
    a.learn("new")
    a.append("old.md", "More.\n")
    final = converge(a, b)
    assert line("old") in final["MEMORY.md"]
    assert "More." in final["old.md"]
    assert "old.md:8 holds a GitHub token, and the remote has it already" in b.acc("status").stdout
    assert "old.md" in b.acc("list").stdout

    a.append("old.md", fake_token().replace("aB3", "Zx9"))
    assert "secret" in codes_of(a.sync())
    a.write("old.md", note("old"))
    assert a.sync().ok


@pytest.mark.parametrize("rules", [".git/info/exclude", ".gitignore"])
@pytest.mark.parametrize("listed", ["at once", "after its commit", "and then .git is lost"])
def test_an_excluded_note_stays_home_with_its_line_and_is_named(pair, remote, rules, listed):
    a, _ = pair
    a.learn("diary", PRIVATE)
    if listed == "after its commit":
        a.sync(network=False)
    a.write(rules, "diary.md\n")
    a.sync()
    if listed == "and then .git is lost":
        shutil.rmtree(a.store / ".git")
    a.learn("four")
    assert a.sync().pushed
    assert PRIVATE not in everything_in(a, remote)
    assert "about diary" not in everything_in(a, remote)
    assert line("diary") in a.read()
    assert "Only on this machine, as ignored or an editor's: diary.md" in a.acc("status").stdout


@pytest.fixture
def code_repo(fresh, remote):
    project = fresh.project(origin=str(remote), files=["app.py", "lib.py"])
    fresh.git("add", "-A", cwd=project)
    fresh.git("commit", "-qm", "code", cwd=project)
    fresh.git("push", "-qu", "origin", "main", cwd=project)
    fresh.change_settings(autoMemoryDirectory=str(fresh.store))
    return project


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_a_store_on_an_orphan_branch_of_a_code_repo_pushes_only_that_branch(fresh, remote, code_repo, kind):
    if kind == "worktree":
        fresh.git("worktree", "add", "-q", "--detach", fresh.store, cwd=code_repo)
    else:
        fresh.git("clone", "-q", remote, fresh.store, cwd=code_repo)
    fresh.git("checkout", "-q", "--orphan", "notes")
    fresh.git("rm", "-qrf", ".")
    for name in ("one", "two"):
        fresh.learn(name)
        assert fresh.sync().ok
    assert fresh.git("ls-tree", "--name-only", "main", cwd=remote).split() == ["app.py", "lib.py"]
    assert fresh.git("ls-tree", "--name-only", "notes", cwd=remote).split() == [
        "MEMORY.md",
        "one.md",
        "two.md",
    ]


def test_a_code_repo_given_as_the_remote_gets_and_gives_nothing(fresh, remote, code_repo):
    fresh.write("one.md", note("one"))
    before = everything_in(fresh, remote)
    assert "holds other things than notes" in fresh.acc("install", "--remote", remote, check=False).stdout
    assert everything_in(fresh, remote) == before
    assert list(snapshot(fresh.store)) == ["one.md"]
    fresh.acc("config", "set", "store.confirmed_repo", "~/memory")
    assert fresh.sync().pushed


@pytest.mark.parametrize("path", ["one.md", "MEMORY.md"])
@pytest.mark.parametrize("target", ["absolute", "relative"])
def test_a_file_that_became_a_link_out_of_the_store_stays_real_elsewhere(pair, path, target):
    a, b = pair
    moved = (a.store / path).rename(a.home / path)
    (a.store / path).symlink_to(moved if target == "absolute" else f"../{path}")
    a.write("four.md", note("four"))
    assert codes_of(a.sync()) == ["link"]
    assert f"{path} is a link that leads outside" in a.acc("status").stdout
    assert b.sync().pulled == ["four.md"]

    b.append(path, "From beta.\n")
    b.sync()
    a.append(path, "From alpha.\n")
    assert codes_of(a.sync()) == ["blocked"]
    (a.store / path).unlink()
    moved.rename(a.store / path)
    assert converge(a, b)[path].endswith("From beta.\nFrom alpha.\n")


def test_a_link_that_an_older_release_pushed_does_not_replace_the_real_file(pair):
    a, b = pair
    before = b.read()
    (a.store / "MEMORY.md").symlink_to((a.store / "MEMORY.md").rename(a.home / "MEMORY.md"))
    push_by_hand(a)
    b.sync()
    assert b.read() == before
    assert b.git("show", "origin/main:MEMORY.md") == before.strip()


@pytest.mark.parametrize("how", ["the rule arrives", "its name arrives", "git rm --cached"])
def test_an_ignored_note_stays_home_whatever_else_happens(pair, remote, how):
    a, b = pair
    if how == "the rule arrives":
        a.write(".gitignore", "diary.md\n")
    else:
        a.write("diary.md", "Public.\n")
        b.write(".git/info/exclude", "diary.md\n")
    a.sync()
    if how == "git rm --cached":
        b.sync()
        b.git("rm", "-q", "--cached", "diary.md")
    b.write("diary.md", PRIVATE)
    for _ in range(2):
        assert not b.sync().failure
    assert PRIVATE not in everything_in(a, remote)
    assert b.read("diary.md") == PRIVATE


def test_a_push_url_that_is_another_repo_costs_no_note(pair, tmp_path):
    a, _ = pair
    a.git("config", "remote.origin.pushurl", bare_remote(a, tmp_path / "other.git"))
    a.learn("four")
    for _ in range(2):
        assert "does not have them" in a.sync().failure
    assert (a.store / "four.md").exists()


def test_text_that_the_server_refuses_stops_nothing_once_it_is_removed(pair, remote):
    a, b = pair
    script(remote / "hooks/pre-receive", "read old new ref; ! git log -p $old..$new | grep FORBIDDEN")
    a.learn("four", "FORBIDDEN")
    assert a.sync().status == "rejected"
    a.write("four.md", note("four"))
    assert a.sync().ok
    assert "four.md" in b.sync().pulled


@pytest.mark.parametrize(
    ("path", "content"), [("memory.key", "\0GITCRYPTKEY\0\0"), ("git~1/a.md", "Text."), ("wide.txt", "odd")]
)
def test_a_key_or_a_file_that_git_cannot_store_costs_only_itself(pair, path, content):
    a, b = pair
    a.write(".gitattributes", "*.txt working-tree-encoding=UTF-16\n")
    a.write(path, content)
    a.write("four.md", note("four"))
    assert [problem["path"] for problem in a.sync().problems] == [path]
    assert b.sync().pulled == [".gitattributes", "four.md"]


# Filters

needs_git_crypt = pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")


ROT13 = "tr A-Za-z N-ZA-Mn-za-m"


@pytest.fixture(params=[pytest.param("git-crypt", marks=needs_git_crypt), "rot13"])
def unlock(request, pair):
    """Sets the filter up on a machine. The first machine has it, and has a rule for `private/`, uncommitted."""
    a, _ = pair
    key = a.home / "key"

    def set_up(machine):
        if request.param == "git-crypt":
            machine.git("crypt", "unlock", key)
        else:
            for direction in ("clean", "smudge"):
                machine.git("config", f"filter.rot13.{direction}", ROT13)

    if request.param == "git-crypt":
        a.git("crypt", "init")
        a.git("crypt", "export-key", key)
    else:
        set_up(a)
    a.write("private/.gitattributes", f"*.md filter={request.param}\n")
    set_up.name = request.param
    return set_up


def test_a_filtered_note_is_plain_on_disk_and_never_on_the_remote(pair, remote, unlock):
    a, b = pair
    unlock(b)
    a.write("private/deal.md", f"First.\n\n{PRIVATE}\n\nLast.\n")
    converge(a, b)
    a.edit("private/deal.md", "First", "FIRST")
    b.edit("private/deal.md", "Last", "LAST")
    assert converge(a, b)["private/deal.md"] == f"FIRST.\n\n{PRIVATE}\n\nLAST.\n"
    assert PRIVATE not in everything_in(a, remote)
    assert b.sync().ok


def test_a_note_committed_before_its_rule_arrives_is_filtered_before_the_push(pair, remote, unlock):
    a, b = pair
    unlock(b)
    a.sync()
    b.write("private/deal.md", PRIVATE)
    assert converge(b, a)["private/deal.md"] == PRIVATE
    assert PRIVATE not in everything_in(a, remote)


def test_a_locked_machine_holds_its_notes_and_catches_up_once_unlocked(pair, remote, unlock):
    a, b = pair
    a.write("private/deal.md", PRIVATE)
    a.sync()
    b.sync()
    assert f"the filter {unlock.name} is not set up here" in b.acc("status").stdout
    b.write("private/mine.md", f"Mine. {PRIVATE}")
    b.learn("public")
    assert "filter" in codes_of(b.sync())
    assert a.sync().pulled == ["MEMORY.md", "public.md"]
    unlock(b)
    final = converge(b, a)
    assert (final["private/deal.md"], final["private/mine.md"]) == (PRIVATE, f"Mine. {PRIVATE}")
    assert PRIVATE not in everything_in(a, remote)


@pytest.mark.parametrize("loss", ["the program", "the program in a pipeline", ".git"])
def test_without_its_filter_a_covered_note_waits_and_the_rest_syncs(pair, remote, unlock, loss):
    a, b = pair
    unlock(b)
    a.write("private/deal.md", PRIVATE)
    converge(a, b)
    if loss == ".git":
        shutil.rmtree(a.store / ".git")
    else:
        for direction in ("clean", "smudge"):
            a.git(
                "config", f"filter.{unlock.name}.{direction}", "gone-crypt" + " | cat" * ("pipeline" in loss)
            )
    a.write("private/deal.md", PRIVATE.upper())
    a.write("private/new.md", PRIVATE)
    a.learn("public")
    a.sync()
    said = a.acc("status").stdout
    assert ("is not set up here" if loss == ".git" else "gone-crypt") in said
    assert ".git" not in said.replace("remote.git", "")
    assert b.sync().pulled == ["MEMORY.md", "public.md"]
    assert PRIVATE.lower() not in everything_in(a, remote).lower()
    assert a.read("private/deal.md") == PRIVATE.upper()


def test_a_covered_note_committed_by_hand_without_the_filter_is_filtered_first(pair, remote, unlock):
    a, _ = pair
    a.sync()
    file = write(a.store / "private/deal.md", PRIVATE)
    blob = a.git("hash-object", "-w", "--no-filters", file)
    a.git("update-index", "--add", "--cacheinfo", f"100644,{blob},private/deal.md")
    a.git("commit", "-qm", "by hand")
    a.sync()
    assert "private/deal.md" in a.git("ls-tree", "-r", "main", cwd=remote)
    assert PRIVATE not in everything_in(a, remote)


@pytest.mark.parametrize("change", ["renamed", "deleted"])
def test_an_edit_whose_rule_another_machine_took_away_is_held(pair, remote, unlock, change):
    a, b = pair
    unlock(b)
    a.write("private/deal.md", "First.\n")
    converge(a, b)
    (a.store / "private").rename(a.store / "vault" if change == "renamed" else a.home / "gone")
    a.sync()
    b.append("private/deal.md", PRIVATE)
    b.write("private/new.md", PRIVATE)
    for _ in range(2):
        b.sync()
    assert PRIVATE not in everything_in(a, remote)
    assert "private/deal.md was written under a filter whose rule is gone" in b.acc("status").stdout
    assert PRIVATE in b.read("private/deal.md")


@needs_git_crypt
def test_a_file_that_a_failed_unlock_removed_is_not_deleted_for_others(pair, machines, remote):
    a, _ = pair
    a.git("crypt", "init")
    a.write(".gitattributes", "deal.md filter=git-crypt\n")
    a.write("deal.md", PRIVATE)
    a.sync()
    c = machines("gamma").adopt(remote)
    c.git("crypt", "keygen", c.home / "wrong.key")
    c.git("crypt", "unlock", c.home / "wrong.key", check=False)
    assert "filter" in codes_of(c.sync())
    assert not a.sync().pulled


@needs_git_crypt
def test_git_crypt_can_encrypt_notes_that_were_there_before_its_rule(pair, remote):
    a, _ = pair
    a.git("crypt", "init")
    a.write(".gitattributes", "one.md filter=git-crypt\n")
    a.git("crypt", "status", "-f")
    a.sync()
    assert "GITCRYPT" in a.git("cat-file", "blob", "main:one.md", cwd=remote)


def test_ciphertext_is_never_edited(user):
    ciphertext = b"\0GITCRYPT\0\xff\xfe\x80"
    user.write("MEMORY.md", ciphertext)
    assert "unlock it first" in user.refused("remember", "A fact.")
    assert (user.store / "MEMORY.md").read_bytes() == ciphertext
