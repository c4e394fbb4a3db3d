"""Indirect ways for work text to reach the personal store, and holds that are not needed."""

import shutil

import pytest

from tests.support.machine import line, note, write
from tests.support.workplace import Agent, Workplace
from tests.test_named_stores import assert_apart


@pytest.fixture
def office(fresh, tmp_path):
    return Workplace(fresh, tmp_path)


def held(office):
    return [file.rpartition("/")[2] for file in office.machine.json("release")["result"]["held"]]


@pytest.mark.parametrize(
    ("tool", "key", "value", "response"),
    [
        ("Read", "file_path", "{code}/shop/app.py", ""),
        ("Edit", "file_path", "{code}/shop/app.py", ""),
        ("Grep", "path", "{code}/shop", ""),
        ("Grep", "pattern", "price", "Found 1 file\nshop/app.py"),
        ("Bash", "command", "git -C shop log -p", ""),
        ("Bash", "command", "acc show falcon --store=work", ""),
        ("mcp__memory__search", "store", "work", ""),
    ],
)
def test_a_session_above_a_claimed_project_is_held_once_it_looks_in(office, tool, key, value, response):
    write(office.shop / "app.py", "price = 1\n")
    agent = Agent(office.machine, office.shop.parent, "s1").begin()
    office.machine.tool(tool, {key: value.format(code=office.shop.parent)}, response, **agent.fields)
    agent.save("job-fact", "JOB fact.", type="feedback")
    agent.stop()
    assert_apart(office)
    assert "job-fact.md" in held(office)


def test_listing_the_projects_is_not_reading_one(office):
    agent = Agent(office.machine, office.shop.parent, "s1").begin()
    office.machine.bash("ls", "blog\nshop", **agent.fields)
    agent.save("mine", "MINE fact.", type="feedback")
    agent.stop()
    assert_apart(office, personal=["MINE fact."])


def test_a_project_that_git_cannot_read_may_be_claimed(office):
    with open(office.shop / ".git/config", "a") as config:
        config.write("[broken\n")
    agent = office.at_work()
    agent.save("job-fact", "JOB fact.")
    agent.stop()
    assert_apart(office)


def test_a_claim_outlasts_a_move_of_the_origin(office):
    office.at_work().stop()
    office.machine.git("remote", "set-url", "origin", "git@example.invalid:newco/shop.git", cwd=office.shop)
    office.machine.settle()
    shutil.rmtree(office.machine.home / ".local/state")
    shutil.rmtree(office.machine.home / ".cache")
    agent = office.at_work("w2")
    assert "--repos newco/shop" in agent.hook("SessionStart", source="startup")["systemMessage"]
    agent.save("job-fact", "JOB fact.")
    agent.stop()
    assert_apart(office, work=["JOB fact."])


def test_a_late_claim_keeps_back_what_was_forgotten_before_a_push(fresh, tmp_path):
    office = Workplace(fresh, tmp_path, claim=False)
    away = office.remotes["personal"].rename(tmp_path / "away")
    fresh.acc("remember", "JOB password policy.", "--name", "policy", "--domain", "shop", cwd=office.shop)
    fresh.acc("sync")
    fresh.acc("forget", "policy")
    office.claim("--move")
    away.rename(office.remotes["personal"])
    fresh.acc("remember", "MINE habit.")
    assert_apart(office, personal=["MINE habit."])


@pytest.fixture
def edited(office):
    """A personal note to which a work session has added lines that start like boilerplate."""
    office.machine.learn("habits", "MINE habit.", type="feedback")
    office.sync()
    agent = office.at_work()
    agent.edit("habits.md", "MINE habit.", "MINE habit.\n**On call:** JOB rota\nverified: against JOB db")
    agent.stop()
    return office


def test_only_the_new_lines_of_an_edited_note_move(edited):
    assert_apart(edited)
    edited.machine.acc("release", "habits", "--store", "work")
    assert_apart(edited, work=["JOB rota", "against JOB db"], personal=["MINE habit."])


def test_forgetting_held_text_keeps_a_copy(edited):
    result = edited.machine.json("forget", "habits")["result"]
    assert not result["restorable"]
    with open(result["copy"]) as copy:
        assert "JOB rota" in copy.read()


def test_a_note_is_free_again_once_the_edit_is_undone(edited):
    edited.machine.git("checkout", "habits.md")
    edited.sync()
    agent = edited.at_home()
    agent.edit("habits.md", "MINE habit.", "MINE newer habit.")
    agent.stop()
    assert_apart(edited, personal=["MINE newer habit."])


def test_an_append_to_a_note_that_has_moved_follows_it(office):
    agent = office.at_work()
    agent.save("db", "JOB first.")
    office.machine.write("db.md", "JOB second.\n")
    agent.report("Bash", command=f"echo 'JOB second.' >> {office.machine.store}/db.md")
    assert (office.work / "shop/db.md").read_text().endswith("JOB first.\nJOB second.\n")


def test_a_name_can_be_used_in_both_kinds_of_project(office):
    worker = office.at_work()
    worker.save("testing", "JOB tests.")
    worker.stop()
    agent = office.at_home()
    entry = line("testing", "MINE way")
    office.machine.append("MEMORY.md", entry)
    agent.report("Edit", file_path=str(office.machine.store / "MEMORY.md"), old_string="", new_string=entry)
    agent.report(
        "Write", **agent.put_note("testing", "MINE tests.", description="Own habit", type="feedback")
    )
    agent.save("deploy", "MINE deploys.")
    agent.stop()
    worker = office.at_work("w2")
    worker.save("deploy", "JOB deploys.")
    worker.stop()
    assert_apart(office, work=["JOB tests. hook", "JOB deploys."], personal=["MINE way", "MINE deploys."])


def test_an_attachment_is_released_to_where_its_note_links(office):
    agent = office.at_work()
    office.machine.write("img/plan.png", b"\x89PNG\0")
    office.machine.write("plan.md", note("plan", "JOB ![plan](img/plan.png)", originSessionId="w1"))
    agent.stop()
    office.machine.acc("release", "plan.png", "--store", "work")
    assert (office.work / "shop/img/plan.png").exists()
