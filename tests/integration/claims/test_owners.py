"""Each owner's notes stay on this machine until the user has said where they go."""

import json
import re
import shutil

import pytest

from tests.support.machine import everything_in, line, note, snapshot, write
from tests.support.workplace import PERSONAL_URL, Agent, Workplace


def test_someone_with_only_their_own_projects_is_asked_nothing(freelancer):
    machine = freelancer.machine
    scratch = machine.project("scratch", None)
    told = ""
    for number, project in enumerate([freelancer.blog, scratch, machine.home]):
        agent = Agent(machine, project, f"s{number}", answer=False).begin()
        agent.save(f"mine-{number}", f"MINE-{number}")
        told += agent.stop() + "".join(agent.questions)
    assert told == ""
    assert machine.at_terminal("install").count("?") == 1  # the offer of a model
    freelancer.assert_apart(personal=["MINE-0 hook", "MINE-1 hook", "MINE-2 hook"])
    assert not (machine.store / ".acc-setup.txt").exists()


def test_another_owners_notes_are_recalled_here_and_cost_one_line(freelancer):
    machine = freelancer.machine
    agent = freelancer.in_lib(answer=False)
    agent.save("nobody-fact", "NOBODY-1", keywords="zebra")
    told = agent.stop()
    assert told.count("\n") == 0
    assert "acc install --repos 'example.invalid/other/*'" in told
    agent.save("nobody-rule", "NOBODY-2", type="feedback")
    assert (agent.stop(), agent.questions) == ("", [])
    freelancer.assert_apart()
    assert machine.json("sync")["result"]["ok"]

    machine.project("second-checkout", "https://example.invalid/other/lib")
    assert "NOBODY-2 hook" in machine.start(session="s2")
    assert "NOBODY-1" in machine.prompt("zebra", session="s2")
    machine.cwd = freelancer.blog
    assert "NOBODY" not in machine.start(session="s3") + machine.prompt("zebra", session="s3")


@pytest.mark.parametrize("pattern", ["acme/*", "*", "example.invalid", "~/code", "x/*, acme/shop"])
def test_one_answer_moves_them_to_the_personal_store(freelancer, pattern):
    machine = freelancer.machine
    agent = freelancer.at_work()
    agent.save("ports", "PORTS", keywords="zebra")
    agent.save("me", "ABOUT-ME", type="user")
    assert "Moved 2 notes on acme/shop" in machine.acc("install", "--repos", pattern).stdout
    freelancer.assert_apart(personal=["PORTS hook", "ABOUT-ME hook", "repo:acme/shop"])
    assert {"shop/ports.md", "me.md"} <= snapshot(machine.store).keys()
    assert machine.codes() == []
    assert machine.prompt("zebra") == ""


@pytest.mark.parametrize("has_remote", [True, False])
def test_a_new_store_takes_them_with_or_without_a_remote(freelancer, has_remote):
    freelancer.at_work().save("job-fact", "JOB-1")
    options = ["--remote", freelancer.remotes["work"]] * has_remote
    freelancer.machine.acc("store", "add", "work", "--repos", "acme/*", *options)
    freelancer.assert_apart(work=["JOB-1 hook"] * has_remote)
    assert "JOB-1" in (freelancer.work / "shop/job-fact.md").read_text()


def test_an_answer_on_one_machine_moves_the_notes_on_another(freelancer, machines, tmp_path):
    second = Workplace(machines("beta"), tmp_path, claim=False)
    second.in_lib().save("fact", "LIB-1")
    freelancer.machine.acc("install", "--repos", "other/*")
    second.machine.start()
    second.machine.settle()
    assert "LIB-1" in second.history("personal")


@pytest.mark.parametrize(
    "commands",
    [
        ["remote add upstream git@example.invalid:acme/blog.git"],
        ["remote set-url --add --push origin git@example.invalid:acme/blog.git"],
        ["remote set-url origin git@git.acme.invalid:me/blog.git"],
        ["remote set-url origin git@example.invalid:mentor/blog.git"],
        ["remote set-url origin ../shop"],
        ["remote set-url origin /srv/git/blog.git"],
    ],
)
def test_every_remote_of_a_checkout_counts(freelancer, commands):
    for command in commands:
        freelancer.machine.git(*command.split(), cwd=freelancer.blog)
    agent = freelancer.at_home(answer=False)
    agent.save("nobody-fact", "NOBODY-1")
    assert "stay on this machine" in agent.stop()
    freelancer.assert_apart()


def test_a_repo_that_git_cannot_read_waits_until_it_can(freelancer):
    config = freelancer.machine.project("own", "git@example.invalid:me/own.git") / ".git/config"
    whole = config.read_text()
    config.write_text(f"{whole}[broken\n")
    agent = Agent(freelancer.machine, freelancer.machine.cwd, "s1", answer=False).begin()
    agent.save("fact", "FACT-1")
    assert "Git cannot read that project" in agent.stop()
    freelancer.sync()
    assert "FACT-1" not in freelancer.history("personal")
    config.write_text(whole)
    freelancer.assert_apart(personal=["FACT-1 hook"])


def test_a_repo_inside_another_owners_checkout_is_theirs(freelancer):
    inner = freelancer.machine.project("shop/scratch", None)
    Agent(freelancer.machine, inner, "s1").begin().save("job-fact", "JOB-1")
    freelancer.assert_apart()
    freelancer.claim()
    freelancer.assert_apart(work=["JOB-1"])


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs ssh")
@pytest.mark.parametrize(("real", "is_own"), [("example.invalid", True), ("git.acme.invalid", False)])
def test_an_ssh_alias_stands_for_its_host(freelancer, real, is_own):
    write(freelancer.machine.home / ".ssh/config", f"Host forge\n  HostName {real}\n")
    freelancer.machine.git("remote", "set-url", "origin", "forge:me/blog.git", cwd=freelancer.blog)
    freelancer.at_home().save("fact", "FACT-1")
    freelancer.sync()
    assert ("FACT-1" in freelancer.history("personal")) == is_own


def test_a_person_who_types_a_note_has_chosen(freelancer):
    said = freelancer.machine.acc("remember", "TYPED", "--domain", "lib", cwd=freelancer.lib).stdout
    assert "example.invalid/me/memory" in said
    freelancer.assert_apart(personal=["TYPED", "repo:other/lib"])


def test_notes_from_before_the_first_remote_stay_until_the_answer(fresh, tmp_path):
    office = Workplace(fresh, tmp_path, claim=False, remote=False)
    worker = office.at_work(answer=False)
    worker.save("job-fact", "JOB-1", keywords="zebra")
    worker.save("job-rule", "JOB-2", type="feedback", keywords="zebra")
    assert worker.stop() == ""
    office.at_home().save("mine-fact", "MINE-1")
    office.sync()
    assert "--repos 'example.invalid/acme/*'" in fresh.acc("install", "--remote", PERSONAL_URL).stdout
    office.assert_apart(personal=["MINE-1 hook"])
    assert "shop" not in office.history("personal")
    assert "JOB-2" in fresh.prompt("zebra", cwd=str(office.shop), session="s2")
    assert fresh.prompt("zebra", session="s3") == ""
    fresh.acc("install", "--repos", "acme/*")
    assert "JOB-2 hook" in office.history("personal")
    assert fresh.json("sync")["result"]["ok"]


# Old memories


def old_memory(machine, project, body, has_transcript=True):
    folder = machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    write(folder / f"memory/{body.lower()}.md", note(body.lower(), body, keywords="zebra"))
    write(folder / "memory/MEMORY.md", f"{body} in the index.\n\n" + line(body.lower(), f"{body} hook"))
    if has_transcript:
        write(folder / "s.jsonl", json.dumps({"cwd": str(project)}))


@pytest.fixture
def veteran(fresh, tmp_path):
    """Memories of four projects from before the install, one of which is gone."""
    office = Workplace(fresh, tmp_path, claim=False, remote=False)
    old_memory(fresh, office.shop, "JOB-1")
    old_memory(fresh, office.blog, "MINE-1", has_transcript=False)
    old_memory(fresh, office.lib, "NOBODY-1")
    old_memory(fresh, fresh.home / "gone", "NOBODY-2")
    return office


@pytest.mark.parametrize("way", ["script", "Enter", "remote later"])
def test_old_memories_of_other_owners_stay_here(veteran, way):
    machine = veteran.machine
    if way == "remote later":
        machine.acc("install")
    if way == "Enter":
        assert (
            machine.at_terminal("install", "--remote", PERSONAL_URL, typed="\n").count("?") == 2
        )  # and a model
        assert machine.at_terminal("install").count("?") == 0
    else:
        machine.acc("install", "--remote", PERSONAL_URL)
    veteran.assert_apart(personal=["MINE-1 hook", "MINE-1 in the index"])
    assert "JOB-1" in machine.prompt("zebra", cwd=str(veteran.shop))
    veteran.claim("--move")
    veteran.assert_apart(work=["JOB-1 hook", "JOB-1 in the index"])
    assert "nothing new" in machine.acc("import").stdout
    machine.acc("install", "--repos", "*", "--repos", "~/gone")
    assert {"NOBODY-1", "NOBODY-2"} <= set(re.findall(r"NOBODY-\d", veteran.history("personal")))


def test_at_a_terminal_install_can_make_the_work_store(veteran):
    typed = f"each\nwork\nlater\n{veteran.remotes['work']}\n"
    said = veteran.machine.at_terminal("install", "--remote", PERSONAL_URL, typed=typed)
    assert "example.invalid/acme: acme/shop" in said
    veteran.assert_apart(work=["JOB-1 hook"], personal=["MINE-1"])
    assert "stores/work" in (veteran.shop / ".claude/settings.local.json").read_text()


def test_at_a_terminal_import_asks_for_each_project(office):
    machine = office.machine
    old_memory(machine, office.blog, "JOB-1")
    old_memory(machine, office.lib, "NOBODY-1")
    old_memory(machine, office.shop, "JOB-2")
    assert machine.at_terminal("import", typed="work\nskip\n\n").count("Which store gets 1 note from") == 3
    office.assert_apart(work=["JOB-1", "JOB-2"])


def test_what_an_adopted_store_has_pushed_keeps_going(fresh, tmp_path, remote):
    fresh.adopt(remote)
    fresh.write(
        "MEMORY.md",
        "| Domain | Index | Load when |\n|---|---|---|\n| shop | [shop](shop/MEMORY.md) | repo:acme/shop |\n",
    )
    fresh.write("shop/MEMORY.md", line("old"))
    fresh.write("shop/old.md", note("old", originSessionId="long-gone"))
    fresh.acc("sync", "--strict")
    assert "notes of acme/*" in fresh.acc("install").stdout
    Agent(fresh, fresh.project(), "s1").begin().save("new", "SHOP-1")
    Agent(fresh, fresh.project("lib", "git@example.invalid:other/lib.git"), "s2").begin().save("lib", "LIB-1")
    fresh.acc("sync", "--strict")
    assert "SHOP-1" in everything_in(fresh, remote)
    assert "LIB-1" not in everything_in(fresh, remote)


def test_a_store_with_only_acc_sync_pushes_everything(fresh, remote):
    fresh.adopt(remote).write("MEMORY.md", "# Memory\n")
    Agent(fresh, fresh.project(), "s1", has_hooks=False).begin().save("fact", "SHOP-1")
    fresh.acc("sync", "--strict")
    assert "SHOP-1" in everything_in(fresh, remote)


# A project's fact stays with its project


@pytest.mark.parametrize("way", ["file", "untyped file", "command", "shell", "import"])
@pytest.mark.parametrize("origin", ["git@example.invalid:me/api.git", None])
def test_a_fact_is_recalled_only_in_its_project(user, way, origin):
    first = user.project("a/api", origin)
    second = user.project("b/api", None)
    for project, port in ((first, "6543"), (second, "7654")):
        agent = Agent(user, project, f"s{port}").begin()
        fact = f"The zebra staging server listens on port {port}."
        if way == "file":
            agent.save("ports", fact)
        elif way == "untyped file":
            agent.write(user.store / "ports.md", fact)
        elif way == "command":
            assert "Wrote" in agent.run(f"acc remember '{fact}'")
        elif way == "shell":
            agent.run(f"echo '{fact}' > ~/memory/ports.md")
        else:
            folder = user.home / ".claude/projects" / re.sub(r"\W|_", "-", str(project))
            write(folder / "memory/ports.md", note("ports", fact))
            user.acc("import")
    asked = "which port does the zebra staging server listen on?"
    for project, ports in ((first, {"6543"}), (second, {"7654"}), (user.project("other", None), set())):
        given = user.prompt(asked, cwd=str(project), session=str(project))
        assert set(re.findall(r"port (\d{4})", given)) == ports


def test_a_preference_says_where_it_was_learned(user):
    Agent(user, user.cwd, "s1").begin().save(
        "squash", "Always squash in this repo.", type="feedback", keywords="squash"
    )
    assert "learned in" not in user.prompt("squash", session="s2")
    user.project("blog", "git@example.invalid:me/blog.git")
    assert "learned in acme/shop" in user.prompt("squash", session="s3")


def test_a_project_note_in_the_root_goes_to_its_projects_domain(user):
    user.learn("older", "Written elsewhere.")
    user.sync()
    agent = Agent(user, user.cwd, "s1")
    agent.save("ports", "Zebra ports.", keywords="zebra")
    assert "is about this project" in agent.said
    agent.save("tone", "Be brief.", type="feedback")
    agent.edit(user.store / "older.md", "Written", "Noted")
    assert sorted(snapshot(user.store)) == [
        "MEMORY.md",
        "older.md",
        "shop/MEMORY.md",
        "shop/ports.md",
        "tone.md",
    ]
    assert user.read("shop/MEMORY.md") == f"# shop\n\n{line('ports', 'Zebra ports. hook')}"
    assert user.codes() == []


def test_the_printed_answer_is_for_that_owner_alone(freelancer):
    machine = freelancer.machine
    origins = ["git@example.invalid:john.doe/x.git", "git@forge.invalid:~friend/lib", "codecommit::eu://shop"]
    for number, origin in enumerate(origins):
        Agent(machine, machine.project(f"p{number}", origin), f"s{number}").begin().save("n", f"mine{number}")
    answers = re.findall(r"acc install --repos '?([^'`]+)", machine.acc("status").stdout)
    namesake = machine.project("billing", "git@corp.invalid:platform/john.doe/billing.git")
    Agent(machine, namesake, "corp").begin().save("billing", "nobody sees this")
    for pattern in answers:
        machine.acc("install", "--repos", pattern)
    freelancer.assert_apart(personal=["mine0", "mine1", "mine2"])


def test_a_folder_with_a_comma_can_be_claimed(freelancer):
    machine = freelancer.machine
    folder = machine.project("Acme, Inc", None)
    freelancer.claim("--repos", ".")
    Agent(machine, folder, "s").begin().save("fact", "job fact")
    freelancer.assert_apart(work=["job fact"])


def test_a_remote_that_a_project_gets_later_counts_for_its_unpushed_notes(office):
    machine = office.machine
    folder = machine.project("new", None)
    agent = Agent(machine, folder, "s").begin()
    agent.save("early", "job early")
    machine.git("remote", "add", "origin", "git@example.invalid:acme/new.git", cwd=folder)
    agent.begin().save("late", "job late")
    office.assert_apart(work=["job late"])
    assert office.held() == ["early.md"]


def test_a_note_in_a_store_behind_a_link_stays(freelancer):
    machine = freelancer.machine
    (machine.home / "real").mkdir()
    (machine.home / "link").symlink_to(machine.home / "real")
    freelancer.claim("--dir", machine.home / "link/work")
    agent = freelancer.at_work()
    agent.memory = machine.home / "real/work"
    agent.save("fact", "job fact")
    freelancer.assert_apart(work=["job fact"])


def test_reading_the_personal_store_beside_a_build_is_no_write(office):
    office.machine.learn("taste", "mine tabs")
    assert "mine tabs" in office.at_work().run("cat ~/memory/taste.md && sh -n /dev/null && sleep 0")
