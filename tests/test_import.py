"""Old per-project memories come into the store."""

import json
import re

import pytest

from tests.support.machine import converge, fake_token, line, note, snapshot, write


def old_memory(machine, project, notes, cwd=None):
    folder = machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    write(folder / "session.jsonl", '{"type":"summary"}\n' + json.dumps({"cwd": str(cwd or project)}) + "\n")
    write(folder / "memory/MEMORY.md", "# Old\n\n" + "".join(map(line, notes)))
    for name, body in notes.items():
        write(folder / f"memory/{name}.md", note(name, body))
    return folder / "memory"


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
