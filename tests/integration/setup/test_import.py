"""Old per-project memories come into the store."""

import os
import re
import time

import pytest

from tests.support.machine import converge, everything_in, fake_token, line, note, old_memory, snapshot, write


@pytest.fixture
def veteran(fresh):
    first = fresh.project("my.shop_v2", files=["src/a.py"])
    old_memory(fresh, first, {"same": "Identical.", "clash": "From the first checkout."}, first / "src")
    second = fresh.project("other-checkout", "https://example.com/Acme/Shop")
    old_memory(fresh, second, {"same": "Identical.", "clash": "From the second checkout."})
    old_memory(fresh, fresh.project("scratch-pad", origin=None), {"idea": "An idea."})
    fresh.cwd = second
    return fresh


def test_each_project_becomes_a_domain(veteran):
    originals = snapshot(veteran.home / ".claude/projects")
    said = veteran.acc("install", "--store", veteran.store).stdout
    assert "shop: 2 notes" in said
    assert "scratch-pad: 1 note" in said
    assert "| shop | [shop/MEMORY.md](shop/MEMORY.md) | repo:acme/shop |" in veteran.read()
    assert (
        "| scratch-pad | [scratch-pad/MEMORY.md](scratch-pad/MEMORY.md) | repo:~/code/scratch-pad |"
        in veteran.read()
    )
    assert sorted(snapshot(veteran.store / "shop")) == ["MEMORY.md", "clash-2.md", "clash.md", "same.md"]
    assert re.findall(r"\((\S+)\.md\)", veteran.start()).count("same") == 1
    assert not {"ACC001", "ACC002", "ACC003", "ACC007"} & set(veteran.codes())
    assert snapshot(veteran.home / ".claude/projects") == originals


def test_nothing_is_imported_twice_even_after_it_was_forgotten(veteran):
    veteran.install().acc("forget", "idea")
    before = snapshot(veteran.store)
    assert "nothing new" in veteran.acc("import").stdout
    assert snapshot(veteran.store) == before
    folder = next(veteran.home.glob(".claude/projects/*scratch-pad/memory"))
    write(folder / "later.md", note("later"))
    write(folder / "MEMORY.md", line("idea") + line("later"))
    veteran.acc("import", folder)
    assert sorted(snapshot(veteran.store / "scratch-pad")) == ["MEMORY.md", "later.md"]
    assert "idea" not in veteran.read("scratch-pad/MEMORY.md")


def test_another_machine_does_not_bring_back_what_was_forgotten(veteran, machines, remote):
    veteran.install("--remote", remote, "--repos", "acme/*").acc("forget", "same")
    b = machines("beta")
    old_memory(b, b.project(), {"same": "Identical.", "own": "Only here."})
    veteran.sync()
    b.install("--remote", remote)
    final = converge(veteran, b)
    assert "shop/own.md" in final
    assert "shop/same.md" not in final
    assert "same" not in final["shop/MEMORY.md"]
    assert final["MEMORY.md"].count("repo:acme/shop") == 1


@pytest.mark.parametrize("options", [["--no-import"], ["--exclude", "scratch-pad"]])
def test_what_was_left_out_stays_out_until_asked_for(veteran, options):
    veteran.install(*options).install()
    assert not (veteran.store / "scratch-pad").exists()
    veteran.acc("import", "--exclude", "acme/shop")
    assert (veteran.store / "scratch-pad/idea.md").exists()
    assert (veteran.store / "shop").exists() == (options != ["--no-import"])


def test_an_imported_secret_is_not_pushed(fresh, remote):
    old_memory(fresh, fresh.project(), {"leak": fake_token(), "fine": "Fine."})
    assert (
        "leak.md" in fresh.acc("install", "--store", fresh.store, "--remote", remote, "--repos", "*").stdout
    )
    assert fresh.git("ls-tree", "--name-only", "main:shop", cwd=remote).split() == ["MEMORY.md", "fine.md"]


def test_a_mistyped_exclusion_is_refused_before_anything_happens(veteran):
    assert "scratch-pad" in veteran.refused("install", "--exclude", "scratch-pda")
    assert not list(veteran.home.glob(".local/share/acc-hooks/[hm]*"))  # neither the hook nor the memory


def test_a_note_about_the_user_stays_with_the_files_that_it_links(fresh):
    folder = old_memory(fresh, fresh.project(), {"deploy": "See [the habits](habits.md)."})
    for name, body in {"role": "![chart](img/d.png)", "habits": "Tabs.", "plain": "Likes tea."}.items():
        write(folder / f"{name}.md", note(name, body, type="user"))
    fresh.install()
    assert {"shop/role.md", "shop/habits.md", "plain.md"} <= snapshot(fresh.store).keys()


def test_uninstall_can_write_the_notes_back(fresh):
    old_memory(fresh, fresh.project(), {"ports": "Port 1.", "kept": "Kept."})
    folder = next(fresh.home.glob(".claude/projects/*/memory"))
    fresh.install()
    fresh.acc("edit", "ports", "--text", "Port 2.")
    fresh.acc("remember", "Deploys need a ticket.", "--name", "deploys", "--domain", "shop")
    fresh.acc("remember", "Prefers tabs.", "--name", "tabs")
    fresh.acc(
        "remember",
        "Elsewhere.",
        "--name",
        "other",
        "--domain",
        "blog",
        cwd=fresh.project("blog", "x.invalid:me/blog"),
    )
    assert "uninstall --write-back" in fresh.acc("uninstall").stdout
    before = snapshot(fresh.store)
    fresh.acc("uninstall", "--write-back")
    listing = (folder / "MEMORY.md").read_text()
    assert [listing.count(f"({name}.md)") for name in ("ports", "kept", "deploys", fresh.store / "tabs")] == [
        1
    ] * 4
    assert "blog" not in listing
    assert "Port 2." in (folder / "ports.md").read_text()
    assert "Port 1." in (folder / "ports.md.old").read_text()
    assert "autoMemoryDirectory" not in fresh.settings
    assert snapshot(fresh.store) == before


def test_writing_back_and_installing_again_moves_nothing_between_stores(fresh):
    old_memory(fresh, fresh.project(), {"ports": "Port 1.", "wrong": "Wrong."})
    folder = next(fresh.home.glob(".claude/projects/*/memory"))
    fresh.install()
    fresh.edit("shop/MEMORY.md", "about ports\n", "about ports\n  - only on staging\n")
    fresh.acc("forget", "wrong")
    fresh.acc("store", "add", "team")
    fresh.acc("remember", "TEAM contract ends.", "--store", "team")
    fresh.acc("remember", "TEAM deploy rule.", "--store", "team", "--domain", "shop")
    fresh.acc("uninstall", "--write-back")
    listing = (folder / "MEMORY.md").read_text()
    assert "about ports\n  - only on staging\n" in listing
    assert listing.count("TEAM") >= 2
    assert "wrong" not in listing
    assert [path.name for path in folder.glob("wrong*")] == ["wrong.md.old"]
    write(folder / "later.md", note("later"))
    write(folder / "MEMORY.md", listing + "- [later](later.md) — new\n")
    fresh.install()
    assert "(later.md)" in fresh.read("shop/MEMORY.md")
    assert "TEAM" not in everything_in(fresh, fresh.store)
    assert not {"ACC002", "ACC014"} & set(fresh.codes("--store", "personal"))


YEAR_2024 = 1_710_000_000


def old_folder(machine, notes):
    old_memory(machine, machine.project(), notes)
    return next(machine.home.glob(".claude/projects/*/memory"))


def test_an_import_keeps_a_notes_age_on_every_machine(machines, remote):
    a, b = machines("alpha"), machines("beta")
    for offset, machine in enumerate((a, b)):
        folder = old_folder(machine, {"ports": "Port 1.", "wrong": "Wrong."})
        write(folder / "bare.md", "No frontmatter.\n")
        for file in folder.iterdir():
            os.utime(file, (YEAR_2024 + offset, YEAR_2024 + offset))
    a.install("--remote", remote, "--repos", "acme/*")
    a.acc("forget", "wrong")
    a.sync()
    b.install("--remote", remote)
    assert sorted(converge(a, b)) == [
        ".acc-setup.txt",
        "MEMORY.md",
        "shop/MEMORY.md",
        "shop/bare.md",
        "shop/ports.md",
    ]
    days = int((time.time() - YEAR_2024) // 86400)
    assert [each["age_days"] for each in b.json("list")["result"]["notes"]] == [days, days]


def test_an_import_takes_user_notes_to_the_root_and_follows_links(fresh):
    folder = old_folder(fresh, {"ports": "Port 1."})
    write(folder / "me.md", note("me", "A backend developer.", type="user"))
    (folder / "shared.md").symlink_to(write(fresh.home / "dotfiles/shared.md", note("shared", "SHARED")))
    (folder / "team").symlink_to(write(fresh.home / "team/rule.md", note("rule")).parent)
    (folder / "key.md").symlink_to(write(fresh.home / "id_key", "PRIVATE"))
    with open(folder / "MEMORY.md", "a") as listing:
        listing.write(line("me", "WHO") + line("shared", "LINKED"))
    assert (
        "key.md is a link to something other than a note"
        in fresh.acc("install", "--store", fresh.store).stdout
    )
    assert line("me", "WHO") in fresh.read()
    assert "me.md" not in fresh.read("shop/MEMORY.md")
    assert line("shared", "LINKED") in fresh.read("shop/MEMORY.md")
    assert {"me.md", "shop/shared.md", "shop/team/rule.md"} <= snapshot(fresh.store).keys()
    assert fresh.codes() == []
    assert "nothing new" in fresh.acc("import").stdout
