"""What must not leave the machine, and undoing."""

import base64
import hashlib
import shutil

import pytest

from tests.support.machine import (
    bare_remote,
    converge,
    everything_in,
    fake_token,
    line,
    note,
    snapshot,
    write,
)

RANDOM = base64.b64encode(hashlib.sha512(b"seed").digest()).decode().replace("/", "a").replace("+", "B")


KEY = (
    f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{RANDOM[:64]}\n{RANDOM[20:80]}\n-----END RSA {'PRIVATE'} KEY-----"
)


SECRETS = {
    "token": fake_token(),
    "private key": KEY,
    "url": "postgres://app:" + "s3cr3t-Pw9@db.internal/app",
    "aws": "AK" + "IA" + "Q7WERTY3UIOP5ASD",
    "assignment": f"api_key = {RANDOM[:32]}",
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_stays_on_disk_and_the_rest_syncs(pair, kind):
    a, b = pair
    a.install()
    a.learn("leak", f"Use this:\n{SECRETS[kind]}", keywords="zebra")
    a.learn("clean")
    before = snapshot(a.store)
    assert not a.sync().ok
    assert snapshot(a.store) == before
    assert b.sync().pulled == ["MEMORY.md", "clean.md"]
    assert "leak" not in b.read()
    assert "leak.md:10 holds" in a.hook("Stop")["systemMessage"]
    assert a.hook("Stop") == {}
    told = a.start() + a.prompt("zebra") + a.acc("status").stdout + a.acc("show", "leak").stdout
    a.settle()
    assert told.count("leak.md:10") == 2
    assert SECRETS[kind].splitlines()[-2:][0][-20:] not in told + a.log + everything_in(a, a.store)
    a.write("leak.md", note("leak", "It is in the vault."))
    assert "(leak.md)" in converge(a, b)["MEMORY.md"]


def test_a_held_note_does_not_block_what_arrives_for_it(pair):
    a, b = pair
    b.append("one.md", f"{fake_token()}\n")
    a.edit("one.md", "First part", "FIRST part")
    a.sync()
    b.sync()
    assert "FIRST part" in b.read("one.md")
    assert fake_token() in b.read("one.md")
    assert not a.sync().pulled


def test_the_marker_allows_a_secret(pair):
    pair[0].learn("sample", f"{fake_token()} <!-- acc:allow-secret -->")
    assert "sample.md" in converge(*pair)


@pytest.mark.parametrize("removed_again", [False, True])
def test_a_secret_in_a_commit_made_by_hand_is_not_pushed(pair, remote, removed_again):
    a, b = pair
    for body in [fake_token(), *["Gone now."] * removed_again]:
        a.write("leak.md", note("leak", body))
        a.write("clean.md", note("clean"))
        a.git("add", "-A")
        a.git("commit", "-m", "by hand")
    assert ("withdrawn" in [problem["code"] for problem in a.sync().problems]) != removed_again
    assert fake_token() not in everything_in(a, remote)
    assert body in a.read("leak.md")
    assert "clean.md" in b.sync().pulled


@pytest.fixture
def many(pair):
    for number in range(20):
        pair[0].learn(f"n{number}", f"Fact {number}.")
    converge(*pair)
    return pair


@pytest.mark.parametrize("answer", ["restore", "allow"])
@pytest.mark.parametrize("loss", ["notes", "index", "everything", "committed by hand"])
def test_mass_deletions_are_held(many, loss, answer):
    a, b = many
    before = snapshot(a.store)
    for path in a.store.glob({"index": "none", "everything": "*.md"}.get(loss, "n*.md")):
        path.unlink()
    if loss == "index":
        a.write("MEMORY.md", "")
    if loss == "committed by hand":
        a.git("commit", "-am", "oops")
    for _ in range(2):
        assert "deletions" in [problem["code"] for problem in a.sync().problems]
    assert not b.sync().pulled
    assert "acc restore" in a.acc("status").stdout
    a.acc("restore") if answer == "restore" else a.acc("sync", "--allow-deletes", "--strict")
    converge(a, b)
    assert (snapshot(b.store) == before) == (answer == "restore")
    assert a.sync().ok


def test_an_index_emptied_in_a_commit_by_hand_is_held(many):
    a, b = many
    a.write("MEMORY.md", "")
    a.git("commit", "-am", "oops")
    assert not a.sync().ok
    assert not b.sync().pulled


def test_new_notes_sync_while_deletions_are_held(many):
    a, b = many
    for path in a.store.glob("n*.md"):
        path.unlink()
    a.learn("fresh")
    a.sync()
    assert b.sync().pulled == ["MEMORY.md", "fresh.md"]


def test_moves_are_no_deletions(many):
    a, b = many
    (a.store / "archive").mkdir()
    for path in a.store.glob("n*.md"):
        path.rename(a.store / "archive" / f"old-{path.name}")
    assert a.sync().ok
    assert "archive/old-n0.md" in converge(a, b)


def rewrite(machine, doomed):
    machine.git("checkout", "-q", "--orphan", "purged")
    machine.git("rm", "-qf", doomed)
    machine.git("commit", "-m", "purged")
    machine.git("branch", "-M", "main")
    machine.git("push", "-qfu", "origin", "main")


def test_a_purge_on_the_remote_is_followed(many, remote):
    a, b = many
    old_tip = b.git("rev-parse", "HEAD")
    rewrite(a, "n1.md")
    b.learn("unpushed")
    assert b.sync().pushed == 1
    assert "n1.md" not in b.git("log", "--name-only", "--format=", "main", cwd=remote).split()
    assert "n1.md" not in snapshot(b.store)
    assert "unpushed.md" in a.sync().pulled
    assert "refs/acc/rewritten" in b.git("for-each-ref", "--contains", old_tip)


@pytest.mark.parametrize("answer", ["restore", "allow"])
def test_a_rewrite_that_drops_most_notes_is_held(many, answer):
    a, b = many
    rewrite(a, "n*.md")
    assert b.sync().status == "rewrite-held"
    assert (b.store / "n1.md").exists()
    b.acc("restore") if answer == "restore" else b.acc("sync", "--allow-deletes")
    assert ("n1.md" in converge(b, a)) == (answer == "restore")


def nest(machine, remote, neighbours):
    top = machine.home / "kept"
    machine.git("clone", "-q", remote, top, cwd=machine.home)
    for name in neighbours:
        write(top / name, "text\n")
    machine.git("add", "-A", cwd=top)
    machine.git("commit", "-m", "start", cwd=top)
    machine.store = top / "memory"
    machine.change_settings(autoMemoryDirectory=str(machine.store))
    machine.write("one.md", note("one"))
    machine.write("MEMORY.md", line("one"))
    return top


def test_in_a_repo_kept_for_it_only_the_store_is_staged(fresh, remote):
    top = nest(fresh, remote, ["README.md", "LICENSE", ".gitignore", "sync.sh"])
    write(top / "README.md", "edited\n")
    fresh.git("add", "README.md", cwd=top)
    assert fresh.sync().ok
    assert fresh.git("show", "--name-only", "--format=", "main", cwd=remote).split() == [
        "memory/MEMORY.md",
        "memory/one.md",
    ]
    assert fresh.git("status", "--porcelain", cwd=top) == "M  README.md"


@pytest.mark.parametrize("settings_are_shared", [False, True])
def test_a_second_machine_finds_the_store_inside_a_kept_repo(fresh, machines, remote, settings_are_shared):
    nest(fresh, remote, ["README.md"])
    fresh.sync()
    b = machines("beta")
    if settings_are_shared:
        b.change_settings(autoMemoryDirectory="~/kept/memory")
    b.acc("install", "--remote", remote)
    expected = "kept/memory" if settings_are_shared else ".local/share/acc-hooks/memory/memory"
    assert b.settings["autoMemoryDirectory"] == f"~/{expected}"
    assert (b.home / expected / "one.md").exists()


@pytest.mark.parametrize("neighbour", ["src/app.py", ".bashrc"])
def test_in_any_other_repo_nothing_happens_until_it_is_confirmed(fresh, remote, neighbour):
    top = nest(fresh, remote, [neighbour])
    before = snapshot(top / ".git")
    assert "acc install --store" in fresh.acc("sync").stdout
    assert "holds other things" in fresh.acc("install").stdout
    assert snapshot(top / ".git") == before
    fresh.acc("install", "--confirm-repo")
    assert "memory/one.md" in fresh.git("ls-tree", "-r", "main", cwd=remote)


def test_a_store_that_we_create_in_a_dotfiles_repo_gets_its_own_git(fresh):
    fresh.git("init", "-q", cwd=fresh.home)
    fresh.install()
    assert (fresh.store / ".git").is_dir()
    assert not fresh.git("rev-list", "--all", cwd=fresh.home)


@pytest.mark.parametrize("folder", ["", "code/shop"])
def test_neither_home_nor_a_code_project_becomes_the_store(fresh, folder):
    fresh.project(files=["package.json"])
    fresh.change_settings(autoMemoryDirectory=str(fresh.home / folder))
    assert fresh.acc("sync", "--strict", check=False).returncode == 1
    assert not (fresh.home / ".git").exists()
    assert not fresh.git("rev-list", "--all", cwd=fresh.cwd)


def test_litter_and_huge_files_are_never_committed(pair):
    a, b = pair
    for name in (
        ".consolidate-lock",
        ".DS_Store",
        "sub/.one.md.swp",
        "one.md~",
        ".acc-tmp-1",
        "one.md.tmp.1.2",
    ):
        a.write(name, "litter")
    a.write("huge.md", "x" * (10 * 2**20 + 1))
    a.write("large.md", "x\n" * 2**20)
    assert [problem["code"] for problem in a.sync().problems] == ["too-large"]
    assert b.sync().pulled == ["large.md"]


def test_log_and_restore(pair):
    a, b = pair
    original = a.read("two.md")
    b.append("two.md", "Changed.\n")
    converge(b, a)
    a.acc("forget", "two")
    events = a.json("log", "two")["result"]["events"]
    assert [(e["action"], e["machine"]) for e in events] == [
        ("forgotten", "alpha"),
        ("changed", "beta"),
        ("learned", "alpha"),
    ]
    a.acc("restore", "two")
    assert a.read("two.md") == original + "Changed.\n"
    assert line("two") in a.read()
    a.append("two.md", "Uncommitted.\n")
    a.acc("restore", "two.md", "--from", events[-1]["revision"])
    assert a.read("two.md") == original
    a.acc("restore", "two")
    assert "Uncommitted." in converge(a, b)["two.md"]
    assert "no note called" in a.refused("restore", "../../etc/passwd")
    assert "No deletions are withheld" in a.acc("restore").stdout


def test_a_changed_remote_is_joined_and_not_taken_for_a_rewrite(many, tmp_path):
    a, _ = many
    a.acc("install", "--remote", other := bare_remote(a, tmp_path / "other.git"))
    assert "n1.md" in a.git("ls-tree", "main", cwd=other)
    assert a.sync().ok


def test_a_remote_that_was_made_anew_costs_no_machine_its_notes(pair, remote):
    a, b = pair
    b.learn("newer")
    b.sync()
    shutil.rmtree(remote)
    bare_remote(a, remote)
    assert "(newer.md)" in converge(a, b)["MEMORY.md"]
    assert (a.store / "newer.md").exists()
    rewrite(a, "one.md")
    assert "Dropped: one.md" in b.sync().problems[0]["message"]
    b.acc("restore", "--from", b.git("for-each-ref", "--format=%(refname)", "refs/acc/rewritten"))
    assert (b.store / "one.md").exists()


def test_a_rewrite_that_drops_all_of_a_few_notes_is_held(pair):
    a, b = pair
    rewrite(a, "[ot]*.md")
    assert b.sync().status == "rewrite-held"


def test_a_renamed_note_with_a_secret_stays_on_the_other_machines(pair):
    a, b = pair
    (a.store / "one.md").rename(a.store / "uno.md")
    a.append("uno.md", fake_token())
    a.edit("MEMORY.md", "(one.md)", "(uno.md)")
    a.sync()
    b.sync()
    assert (b.store / "one.md").exists()
    assert "(one.md)" in b.read()
    assert "uno" not in b.read()


def test_notes_that_were_all_emptied_are_held(many):
    a, b = many
    for path in a.store.glob("n*.md"):
        path.write_bytes(b"")
    assert not a.sync().ok
    assert not b.sync().pulled
    a.acc("restore")
    assert snapshot(a.store) == snapshot(b.store)


def test_a_global_ignore_rule_keeps_no_note_out(pair):
    a, b = pair
    write(a.home / ".config/git/ignore", "build/\n")
    a.write("build/cache.md", note("cache"))
    a.sync()
    assert b.sync().pulled == ["build/cache.md"]


def test_a_secret_in_a_file_name_is_held(pair):
    a, b = pair
    a.write(f"{fake_token()}.md", "Harmless.\n")
    assert fake_token() not in a.acc("sync", "--json").stdout
    assert not b.sync().pulled


def test_restore_keeps_text_that_git_has_not_got(pair):
    a, _ = pair
    a.write(".gitignore", "one.md\n")
    a.git("rm", "--cached", "one.md")
    a.git("commit", "-m", "ignore")
    a.append("one.md", "Only here.\n")
    a.acc("restore", "one")
    assert "Only here." not in a.read("one.md")
    a.acc("restore", "one")
    assert "Only here." in a.read("one.md")


def test_a_folder_that_became_a_link_stays_on_the_other_machines(pair):
    a, b = pair
    a.write("sub/x.md", note("x"))
    converge(a, b)
    (a.store / "sub").symlink_to((a.store / "sub").rename(a.home / "sub"))
    assert not a.sync().ok
    assert not b.sync().pulled


def test_a_deleted_store_folder_is_restored_from_its_kept_repo(fresh, remote):
    nest(fresh, remote, ["README.md"])
    fresh.sync()
    before = snapshot(fresh.store)
    shutil.rmtree(fresh.store)
    fresh.acc("restore")
    assert snapshot(fresh.store) == before
