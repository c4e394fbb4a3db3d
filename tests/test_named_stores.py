"""What is learned in a claimed project reaches only that store's remote, and nothing personal goes the other way."""

import copy
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from acc_hooks.base import paths
from acc_hooks.claims import patterns
from tests.support import clients
from tests.support.clients import call
from tests.support.machine import everything_in, line, note, snapshot, write
from tests.support.workplace import Agent, Workplace

AS_AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "w1"}


@pytest.fixture
def office(fresh, tmp_path):
    return Workplace(fresh, tmp_path)


def assert_apart(office, work=(), personal=()):
    """Every word that starts with `job` is work's, in any letter case, and every one with `mine` personal."""
    office.sync()
    assert re.findall(r"(?i)job.{0,20}", office.history("personal")) == []
    assert re.findall(r"(?i)mine.{0,20}", office.history("work")) == []
    for store, texts in (("work", work), ("personal", personal)):
        pushed = office.machine.git("grep", "-h", "", "main", cwd=office.remotes[store])
        assert [text for text in texts if text not in pushed] == []


@pytest.mark.parametrize(
    ("pattern", "identity", "is_claimed"),
    [
        ("acme/*", "example.invalid/acme/shop", True),
        ("ACME/*", "example.invalid/acme/team/api", True),
        ("acme", "example.invalid/acme/shop", True),
        ("acme/*", "example.invalid/acme-fans/shop", False),
        ("acme/shop", "example.invalid/acme/shop-ui", False),
        ("acme/shop-*", "example.invalid/acme/shop-ui", True),
        ("git.acme.invalid", "git.acme.invalid/a/b", True),
        ("*.acme.invalid", "git.acme.invalid/a/b", True),
        ("git.acme.invalid/*", "work-alias/a/b", False),
        ("git@example.invalid:acme/*", "work-alias/acme/shop", True),
        ("https://example.invalid/acme", "other.invalid/acme/shop", False),
    ],
)
def test_a_pattern_names_an_owner_a_repo_or_a_host(pattern, identity, is_claimed):
    assert patterns.covers_repo(pattern, identity) == is_claimed


def test_the_hosts_own_writes_move_with_their_index_lines(office):
    worker, blogger = office.at_work(), office.at_home()
    assert 'belongs to the store "work"' in worker.save("job-fact", "JOB-1")
    blogger.save("mine-fact", "MINE-1", type="feedback")
    worker.save("job-rule", "JOB-2", type="feedback")
    worker.edit("MEMORY.md", "# Memory\n", "# Memory\nJOB-3 is said in the index itself.\n")
    worker.stop()
    blogger.stop()
    assert_apart(office, work=["JOB-1 hook", "JOB-2 hook", "JOB-3"], personal=["MINE-1 hook"])
    assert (office.work / "shop/job-fact.md").exists()
    assert "job" not in str(snapshot(office.machine.store)).lower()
    assert office.machine.json("sync")["result"]["ok"]
    assert office.machine.codes("--store", "work") == ["ACC005"]  # the fact in the index


def test_a_sync_between_a_write_and_its_hook_takes_nothing_and_loses_nothing(office):
    worker, blogger = office.at_work(), office.at_home()
    writes = [
        (worker, worker.put_note("job-fact", "JOB-1")),
        (blogger, blogger.put_note("mine-fact", "MINE-1", type="feedback")),
        (worker, worker.put_line(line("job-fact", "JOB-2"))),
        (blogger, blogger.put_line(line("mine-fact", "MINE-2"))),
    ]
    office.machine.sync()
    for agent, tool_input in writes:
        agent.report("Write", **tool_input)
    blogger.stop()
    worker.stop()
    assert_apart(office, work=["JOB-1", "JOB-2"], personal=["MINE-1", "MINE-2"])


def test_a_note_that_the_host_writes_after_the_turn_goes_by_its_session(office):
    worker = office.at_work()
    worker.stop()
    worker.put_note("job-late", "JOB-1")
    worker.put_line(line("job-late", "JOB-2"))
    office.machine.sync()
    assert_apart(office, work=["JOB-1", "JOB-2"])


def test_a_domain_that_the_agent_begins_in_the_personal_store_moves_whole(office):
    worker = office.at_work()
    worker.report("Write", **worker.put_note("jobshop/job-fact", "JOB-1"))
    index = office.machine.write("jobshop/MEMORY.md", line("job-fact", "JOB-2"))
    worker.report("Write", file_path=str(index), content=index.read_text())
    worker.report("Write", **worker.put_line("| jobshop | [jobshop](jobshop/MEMORY.md) | repo:acme/shop |\n"))
    worker.stop()
    assert_apart(office, work=["JOB-1", "JOB-2"])


def test_text_that_nobody_accounts_for_is_held_until_the_user_decides(office):
    machine = office.machine
    worker = office.at_work()
    machine.learn("job-script", "JOB-1")
    machine.learn("mine-by-hand", "MINE-1")
    worker.stop()
    assert "acc release job-script.md" in office.at_home().stop()["systemMessage"]
    machine.learn("mine-later", "MINE-2")
    machine.append("job-script.md", "JOB-2\n")
    assert_apart(office, personal=["MINE-2", "about mine-later"])
    assert "MINE-1" not in office.history("personal")
    assert "+ JOB-1" in machine.acc("release").stdout
    assert "for the user" in machine.refused("release", "job-script", env=AS_AGENT)
    machine.acc("release", "mine-by-hand")
    machine.acc("release", "job-script", "--store", "work")
    assert_apart(office, work=["JOB-2", "about job-script"], personal=["MINE-1", "about mine-by-hand"])
    assert machine.json("sync")["result"]["ok"]


def test_an_edit_to_a_personal_note_is_held_and_can_be_moved(office):
    machine = office.machine
    machine.learn("habits", "Short commits.", type="feedback")
    office.sync()
    committed = machine.read("habits.md")
    worker = office.at_work()
    assert "not synced until the user decides" in worker.edit(
        "habits.md", "Short commits.", "Short commits, JOB-1."
    )
    worker.edit("MEMORY.md", "about habits", "about habits and JOB-2")
    worker.stop()
    blogger = office.at_home()
    blogger.edit("habits.md", "Short", "Small")
    blogger.save("mine-fact", "MINE-1", type="user")
    assert_apart(office, personal=["Short commits.", "about habits", "MINE-1 hook"])
    assert "Short commits" not in office.history("work")
    machine.acc("release", "habits", "--store", "work")
    assert machine.read("habits.md") == committed
    assert_apart(office, work=["JOB-1"])


def test_a_commit_by_the_agent_itself_leaks_neither_text_nor_message(office):
    machine = office.machine
    machine.learn("mine-fact", "MINE-1")
    machine.sync(network=False)
    worker = office.at_work()
    machine.learn("job-fact", "JOB-1")
    machine.git("add", "-A")
    machine.git("commit", "-m", "Note the JOB outage")
    machine.git("rm", "-q", "mine-fact.md")
    machine.git("commit", "-m", "Drop it, because of the JOB outage")
    machine.sync(network=False)
    worker.stop()
    assert_apart(office)
    assert "JOB-1" in machine.read("job-fact.md")
    machine.git("mv", "-k", "job-fact.md", "job-renamed.md")
    machine.git("add", "-A")
    machine.git("commit", "-m", "Add job-fact.md after all")
    assert_apart(office)


def test_commands_and_the_inbox_write_to_the_claimed_store(office):
    machine = office.machine
    machine.acc("remember", "JOB-1 by command.", cwd=office.shop)
    machine.acc("remember", "MINE-1 by command.")
    machine.install("--host", "codex")
    hook = machine.hook_command("Stop", machine.home / ".codex/hooks.json")
    write(office.shop / f".acc-inbox-{paths.key('c1')[-16:]}/job-note.md", "JOB-2 from a sandbox.\n")
    machine.hook("Stop", session="c1", cwd=str(office.shop), command=hook)
    office.at_work()
    machine.acc(
        "remember",
        "JOB-3 asked for the personal store.",
        "--store",
        "personal",
        cwd=office.shop,
        env=AS_AGENT,
    )
    assert "held" in machine.acc("remember", "JOB-4 after a cd.", env=AS_AGENT).stdout
    assert_apart(office, work=["JOB-1", "JOB-2"], personal=["MINE-1"])


def test_a_session_that_has_read_claimed_files_is_in_doubt(office):
    blogger = office.at_home()
    blogger.report("Read", file_path=str(office.shop / "pricing.py"))
    blogger.save("job-fact", "JOB-1", type="feedback")
    blogger.stop()
    assert_apart(office)
    assert "JOB-1" not in office.history("work")


def test_plans_from_a_claimed_project_are_held_unless_the_plans_are_that_stores(office, remote):
    machine = office.machine
    machine.acc("plan", "init", "--remote", remote)
    machine.acc("plan", "new", "PAY-1", "--summary", "JOB-1", cwd=office.shop)
    office.sync()
    assert "JOB-1" not in everything_in(machine, remote)
    machine.acc("config", "set", "plans.claim", "work")
    office.sync()
    assert "JOB-1" in everything_in(machine, remote)


@pytest.mark.parametrize("damage", [("repos =", "repos"), ("repos =", "repo ="), ("path =", "where =")])
def test_a_claim_that_cannot_be_read_stops_the_push(office, damage):
    config = office.machine.home / ".config/acc-hooks/config.toml"
    config.write_text(config.read_text().replace(*damage))
    office.at_work().save("job-fact", "JOB-1")
    assert "config.toml" in office.machine.acc("sync").stdout
    assert "JOB" not in office.history("personal")


def test_a_claimed_store_is_recalled_only_in_its_projects(office):
    machine = office.machine
    machine.acc("remember", "JOB zebra", "--keywords", "zebra", "--name", "job-fact", cwd=office.shop)
    machine.acc("remember", "MINE zebra quokka", "--keywords", "zebra")
    at_work = machine.prompt("zebra", cwd=str(office.shop))
    assert re.findall(r"\((\w+) note", at_work) == ["personal", "work"]
    assert "job-fact.md" in machine.start(cwd=str(office.shop), session="s2")
    elsewhere = [machine.start(session="s3"), machine.prompt("zebra", session="s3")]
    office.sync()
    elsewhere += [machine.acc(*words).stdout for words in (["search", "zebra"], ["list"], ["log"])]
    assert "job" not in "".join(elsewhere).lower()
    for words in (["search", "zebra"], ["list"], ["log"], ["show", "job-fact"]):
        assert "job-fact" in machine.acc(*words, "--store", "work").stdout


def test_a_folder_claims_the_projects_in_it_and_their_worktrees(office):
    machine = office.machine
    client = machine.project("clients/one", None, files=["a.py"])
    machine.git("add", "-A", cwd=client)
    machine.git("commit", "-m", "start", cwd=client)
    machine.git("worktree", "add", "-q", machine.home / "elsewhere", cwd=client)
    machine.acc("store", "add", "work", "--repos", "..")
    assert machine.json("remember", "JOB-1", cwd=machine.home / "elsewhere")["result"]["store"] == "work"


def test_trouble_in_one_store_holds_up_no_other(office):
    shutil.rmtree(office.work)
    office.at_work().save("job-fact", "JOB-1")
    assert "acc store add work" in office.machine.refused("remember", "JOB-2", cwd=office.shop)
    office.at_home().save("mine-fact", "MINE-1")
    assert_apart(office, personal=["MINE-1"])
    office.claim()
    assert_apart(office, work=["JOB-1"])


def test_store_add_refuses_what_would_mix_stores_and_remove_leaves_the_files(office):
    machine = office.machine
    assert "remote of the personal store" in machine.refused(
        "store", "add", "x", "--remote", office.remotes["personal"]
    )
    assert "remote of the work store" in machine.refused("install", "--remote", office.remotes["work"])
    assert "overlaps" in machine.refused("store", "add", "x", "--dir", machine.store / "x")
    for name in ("personal", "../x", "My Store"):
        assert "cannot name" in machine.refused("store", "add", name)
    assert [each["name"] for each in machine.json("store", "list")["result"]["stores"]] == [
        "personal",
        "work",
    ]
    assert "now goes to the personal store" in machine.acc("store", "remove", "work").stdout
    assert (office.work / "MEMORY.md").exists()


def earlier_work(office):
    machine = office.machine
    for number in range(14):
        machine.acc(
            "remember",
            f"JOB-{number} x{number}",
            "--name",
            f"job-{number}",
            "--domain",
            "shop",
            cwd=office.shop,
        )
    machine.learn("job-limited", "JOB-LIMITED", repos="acme/api")
    machine.learn("job-session", "JOB-SESSION", originSessionId="old-1")
    write(machine.home / ".claude/projects/-shop/old-1.jsonl", json.dumps({"cwd": str(office.shop)}))
    machine.learn("mine-fact", "MINE-1")


@pytest.mark.parametrize("choice", ["--move", "--no-move"])
def test_a_new_claim_keeps_unpushed_notes_out_of_the_personal_remote(fresh, tmp_path, choice):
    office = Workplace(fresh, tmp_path, claim=False)
    earlier_work(office)
    fresh.sync(network=False)
    said = office.claim(choice).stdout
    assert "16 notes of the projects" in said
    assert "pushed to" not in said
    assert_apart(office, personal=["MINE-1", "about mine-fact"])
    assert "acme/shop" not in office.history("personal")
    office.claim("--move")
    assert_apart(office, work=["JOB-13", "JOB-LIMITED", "about job-session", "repo:acme/shop"])
    assert "job" not in str(snapshot(fresh.store)).lower()
    assert fresh.json("sync")["result"]["ok"]


def test_a_new_claim_says_what_was_pushed_and_its_advice_purges_that(fresh, tmp_path):
    office = Workplace(fresh, tmp_path, claim=False)
    earlier_work(office)
    office.sync()
    assert "16 notes had been pushed" in office.claim("--move").stdout
    assert fresh.json("sync")["result"]["ok"]
    shutil.rmtree(office.remotes["personal"])
    fresh.git("init", "-q", "--bare", "-b", "main", office.remotes["personal"], cwd=fresh.home)
    shutil.rmtree(fresh.store / ".git")
    assert_apart(office, work=["JOB-13"], personal=["MINE-1"])


def old_memory(machine, name, project, body):
    folder = machine.home / ".claude/projects" / name
    write(folder / f"memory/{body.lower()}.md", note(body.lower(), body))
    if project:
        write(folder / "s.jsonl", json.dumps({"cwd": str(project)}))


def test_import_follows_the_claims_and_leaves_out_what_it_cannot_place(office):
    machine = office.machine
    old_memory(machine, "a", office.shop, "JOB-1")
    old_memory(machine, "b", office.blog, "MINE-1")
    old_memory(machine, "c", machine.home / "gone", "JOB-2")
    assert "may be a claimed one" in machine.acc("import").stdout
    assert_apart(office, work=["JOB-1"], personal=["MINE-1"])
    machine.acc("import", "--store", "work")
    assert_apart(office, work=["JOB-2"])


def test_at_a_terminal_import_asks_for_each_project(office):
    machine = office.machine
    old_memory(machine, "a", office.blog, "JOB-1")
    old_memory(machine, "b", office.shop, "JOB-2")
    old_memory(machine, "c", machine.project("other", None), "JOB-3")
    said = machine.at_terminal("import", typed="work\n\nskip\n")
    assert said.count("Which store gets 1 note from") == 3
    assert_apart(office, work=["JOB-1", "JOB-2"])
    assert "JOB-3" not in office.history("work")


@pytest.mark.parametrize("copies_settings", [False, True])
def test_another_config_folder_with_another_store_starts_empty(fresh, tmp_path, copies_settings):
    office = Workplace(fresh, tmp_path, claim=False)
    fresh.learn("mine-fact", "MINE-1")
    second = {"CLAUDE_CONFIG_DIR": str(fresh.home / "second")}
    if copies_settings:
        write(fresh.home / "second/settings.json", fresh.settings_file.read_text())
    for _ in range(2):
        said = fresh.acc(
            "install", "--store", "~/second-store", "--remote", office.remotes["work"], env=second
        ).stdout
    assert "Nothing to change" in said
    assert_apart(office, personal=["MINE-1"])
    assert fresh.acc("config", "get", "store.path").stdout == "~/memory\n"


def test_install_speaks_of_work_stores_before_the_first_push(fresh, remote):
    said = fresh.acc("install", "--remote", remote).stdout
    assert said.index("acc store add work") < said.index("pushed.")


def test_install_does_not_advise_a_work_store_to_someone_who_has_one(user, remote):
    user.acc("store", "add", "job", "--repos", "acme/*")
    said = user.acc("install", "--remote", remote).stdout
    assert "outside claimed projects is pushed there" in said
    assert "acc store add" not in said


def test_a_project_note_in_the_root_goes_to_its_projects_domain(user):
    user.learn("older", "Written elsewhere.")
    user.sync()
    agent = Agent(user, user.cwd, "s1")
    assert "is about this project" in agent.save("ports", "Zebra ports.", keywords="zebra")
    agent.save("tone", "Be brief.", type="feedback")
    agent.edit("older.md", "Written", "Noted")
    assert sorted(snapshot(user.store)) == [
        "MEMORY.md",
        "older.md",
        "shop/MEMORY.md",
        "shop/ports.md",
        "tone.md",
    ]
    assert user.read("shop/MEMORY.md") == f"# shop\n\n{line('ports', 'Zebra ports. hook')}"
    assert user.codes() == []
    user.project("blog", "git@example.invalid:me/blog.git")
    assert user.prompt("zebra", session="s2") == ""


@clients.needs_clients
def test_the_real_client_in_a_claimed_and_an_unclaimed_project_at_once(office):
    machine = office.machine

    def session(project, mark):
        own = copy.copy(machine)
        own.cwd = project
        steps = []
        for number in range(3):
            name = f"{mark.lower()}-{number}"
            content = note(name, f"{mark}-{number} body", type="feedback")
            steps.append(call("Write", file_path=machine.store / f"{name}.md", content=content))
            steps.append(
                call(
                    "Bash",
                    command=f"echo '{line(name, f'{mark}-{number} hook').strip()}' >> ~/memory/MEMORY.md",
                )
            )
        steps.append(call("Bash", command=f"acc remember '{mark}-3 by command'"))
        clients.run(own, [clients.INSTALLED / "claude", "-p", "go", "--allowedTools", "Bash,Write"], steps)

    with ThreadPoolExecutor(2) as pool:
        running = [pool.submit(session, office.shop, "JOB"), pool.submit(session, office.blog, "MINE")]
        while not all(each.done() for each in running):
            machine.acc("sync")
        for each in running:
            each.result()
    expected = ["-0 body", "-2 body", "-0 hook", "-1 hook", "-2 hook", "-3 by command"]
    assert_apart(office, work=[f"JOB{end}" for end in expected], personal=[f"MINE{end}" for end in expected])


def test_held_text_is_not_let_through_by_being_moved(office):
    machine = office.machine
    worker, blogger = office.at_work(), office.at_home()
    written = blogger.put_note("mine-fact", "MINE-1")
    machine.append("mine-fact.md", "JOB-1\n")
    blogger.report("Write", **written)
    machine.write("job-long.md", "JOB-2 is long enough to be known anywhere.\n")
    worker.stop()
    assert "Settle that first" in machine.refused("edit", "mine-fact", "--domain", "ops")
    assert "Settle that first" in machine.refused("tidy", "--apply")
    (machine.store / "job-long.md").rename(machine.store / "other.md")
    assert_apart(office)
