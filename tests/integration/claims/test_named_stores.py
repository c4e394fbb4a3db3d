"""Named stores: their claims, and how they are added, shared between machines and removed."""

import json
import re
import shlex
import shutil

import pytest

from tests.support.machine import bare_remote, everything_in, snapshot, write
from tests.support.workplace import PERSONAL_URL, Workplace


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
    fresh.acc("install", "--repos", "*")
    earlier_work(office)
    fresh.sync(network=False)
    said = office.claim(choice).stdout
    assert "16 notes of the projects" in said
    assert "pushed to" not in said
    office.assert_apart(personal=["MINE-1", "about mine-fact"])
    assert "acme/shop" not in office.history("personal")
    office.claim("--move")
    office.assert_apart(work=["JOB-13", "JOB-LIMITED", "about job-session", "repo:acme/shop"])
    assert "job" not in str(snapshot(fresh.store)).lower()
    assert fresh.json("sync")["result"]["ok"]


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
    office.assert_apart(personal=["MINE-1"])
    assert fresh.acc("config", "get", "store.path").stdout == "~/memory\n"


def test_a_folder_is_claimed_under_any_of_its_names(office):
    machine = office.machine
    client = machine.project("Clients/one", None)
    (machine.home / "alias").symlink_to(client.parent)
    said = machine.acc("store", "add", "work", "--repos", "~/alias, ~/clients").stdout
    assert "~/clients does not exist here" in said
    assert "claims the folder ~/clients" in machine.acc("status").stdout
    assert machine.json("remember", "JOB-1", cwd=client)["result"]["store"] == "work"


def test_trouble_in_one_store_holds_up_no_other(office):
    shutil.rmtree(office.work)
    assert "acc store add work" in office.machine.refused("remember", "JOB-2", cwd=office.shop)
    worker = office.at_work()
    worker.save("job-fact", "JOB-1")
    office.at_home().save("mine-fact", "MINE-1")
    office.assert_apart(personal=["MINE-1"])
    office.claim("--move")
    office.assert_apart(work=["JOB-1"])


def test_store_add_refuses_what_would_mix_stores(office):
    machine = office.machine
    assert "remote of the personal store" in machine.refused("store", "add", "x", "--remote", PERSONAL_URL)
    assert "remote of the work store" in machine.refused("install", "--remote", office.remotes["work"])
    assert "overlaps" in machine.refused("store", "add", "x", "--dir", machine.store / "x")
    for name in ("personal", "undecided", "../x", "My Store"):
        assert "cannot name" in machine.refused("store", "add", name)
    assert [each["name"] for each in machine.json("store", "list")["result"]["stores"]] == [
        "personal",
        "work",
    ]


def test_a_removed_store_keeps_its_files_and_its_projects_stay_private(office):
    office.at_work().save("job-fact", "JOB-1")
    office.machine.acc("store", "remove", "work")
    office.at_work("w2").save("nobody-fact", "NOBODY-1")
    office.assert_apart()
    assert (office.work / "shop/job-fact.md").exists()
    assert "acme/shop stay on this machine (1 so far)" in office.machine.acc("status").stdout
    assert office.machine.json("sync")["result"]["ok"]


@pytest.mark.parametrize("has_synced", [True, False])
def test_an_old_jobs_notes_do_not_reach_the_next_job(freelancer, tmp_path, has_synced):
    machine = freelancer.machine
    machine.acc(
        "store", "add", "work", "--repos", "acme/*", *["--remote", freelancer.remotes["work"]] * has_synced
    )
    freelancer.at_work().save("job-fact", "JOB-1")
    freelancer.sync()
    machine.acc("store", "remove", "work")
    new_job = bare_remote(machine, tmp_path / "new.git")
    done = machine.acc("store", "add", "work", "--remote", new_job, "--repos", "newco/*", check=False)
    assert ("must not go to" in done.stderr) == has_synced
    freelancer.sync()
    assert "JOB" not in everything_in(machine, new_job)
    assert (freelancer.work / "shop/job-fact.md").exists()


def test_a_new_claim_says_what_was_pushed_and_its_command_purges_that(freelancer):
    machine = freelancer.machine
    machine.acc("install", "--repos", "*")
    earlier_work(freelancer)
    freelancer.sync()
    said = freelancer.claim("--move").stdout
    assert "16 notes had been pushed" in said
    _, *words = shlex.split(re.search(r"This does: `(.*)`", said)[1])
    machine.acc(*words, "--yes")
    machine.git("gc", "--prune=now", cwd=freelancer.remotes["personal"])
    freelancer.assert_apart(work=["JOB-13"], personal=["MINE-1"])
    assert machine.json("sync")["result"]["ok"]


def test_a_late_claim_finds_a_note_by_its_label(freelancer):
    machine = freelancer.machine
    machine.acc("remember", "JOB by hand.", "--type", "feedback", cwd=freelancer.shop)
    machine.acc("remember", "MINE by hand.")
    assert "1 note of the projects" in freelancer.claim("--move").stdout
    freelancer.assert_apart(work=["JOB by hand."], personal=["MINE by hand."])


def test_a_claim_before_the_first_remote_raises_no_alarm(fresh, tmp_path):
    office = Workplace(fresh, tmp_path, claim=False, remote=False)
    office.at_work().save("job-fact", "JOB-1")
    office.at_home().save("mine-fact", "MINE-1")
    office.sync()
    office.claim("--move")
    assert "Warning" not in fresh.acc("install", "--remote", PERSONAL_URL).stdout
    office.assert_apart(work=["JOB-1 hook"], personal=["MINE-1 hook"])
    assert "systemMessage" not in fresh.hook("SessionStart", source="startup")
    assert "job" not in fresh.start(session="s2").lower()


def test_a_claim_outlasts_a_move_of_the_origin(office):
    office.at_work().stop()
    office.machine.git("remote", "set-url", "origin", "git@example.invalid:me/shop.git", cwd=office.shop)
    shutil.rmtree(office.machine.home / ".local/state")
    shutil.rmtree(office.machine.home / ".cache")
    agent = office.at_work("w2")
    assert "--repos me/shop" in agent.hook("SessionStart", source="startup")["systemMessage"]
    agent.save("job-fact", "JOB fact.")
    agent.stop()
    office.assert_apart(work=["JOB fact."])


def test_plans_that_are_begun_at_work_belong_to_its_store(office, remote):
    machine = office.machine
    machine.acc("plan", "init", "--remote", remote, cwd=office.shop)
    office.at_work().run("acc plan new PAY-1 --summary JOB-1")
    office.at_home().run("acc plan new BLOG-1 --summary MINE-1")
    office.sync()
    assert "JOB-1" in everything_in(machine, remote)
    assert "MINE-1" not in everything_in(machine, remote)
    assert "JOB-1" in machine.prompt("PAY-1", cwd=str(office.shop), session="s1")
    assert machine.prompt("PAY-1", session="s2") == ""


def test_a_work_ticket_in_personal_plans_is_held_with_the_real_remedy(office, remote):
    machine = office.machine
    machine.acc("plan", "init", "--remote", remote)
    office.at_work().run("acc plan new PAY-1 --summary JOB-1")
    assert "acc config set plans.claim work" in machine.acc("sync").stdout
    assert "JOB-1" not in everything_in(machine, remote)
    machine.acc("config", "set", "plans.claim", "work")
    office.sync()
    assert "JOB-1" in everything_in(machine, remote)


# The set-up follows the user


def test_a_second_machine_honours_the_claim_at_once_and_syncs_the_store_once_agreed(
    office, machines, tmp_path
):
    office.machine.acc("install", "--repos", "*")
    second = Workplace(machines("beta"), tmp_path, claim=False)
    joining = f"acc store add work --remote {office.remotes['work']}"
    assert joining in second.installed
    worker = second.at_work(answer=False)
    worker.save("job-fact", "JOB-1", keywords="zebra")
    assert joining in worker.stop()
    second.assert_apart()
    assert "JOB" not in second.history("work")
    assert "JOB-1" in second.machine.prompt("zebra", cwd=str(second.shop), session="s2")
    second.machine.acc(*joining.split()[1:])
    second.assert_apart(work=["JOB-1 hook", "repo:acme/shop"])


def test_at_a_terminal_one_install_offers_every_store(office, machines, remote):
    office.machine.acc("remember", "JOB-1", cwd=office.shop)
    office.machine.acc("plan", "init", "--remote", remote, cwd=office.shop)
    office.sync()
    second = machines("beta")
    said = second.at_terminal("install", "--remote", office.remotes["personal"], typed="y\ny\n")
    assert said.count("on another machine") == 2
    assert second.json("store", "list")["result"]["stores"][1]["repos"] == ["acme/*"]
    assert "JOB-1" in second.acc("list", "--store", "work").stdout
    assert second.acc("config", "get", "plans.claim").stdout == "work\n"


def test_the_set_up_file_holds_no_credential(freelancer):
    password = "hunter" + "2xyZ9"
    url = f"https://me:{password}@127.0.0.1:1/notes.git"
    freelancer.machine.acc("store", "add", "work", "--remote", url, "--repos", "acme/*", check=False)
    freelancer.sync()
    assert "work remote https://127.0.0.1:1/notes.git" in freelancer.history("personal")
    assert password not in freelancer.history("personal")


def test_answers_from_two_machines_merge(freelancer, machines, tmp_path):
    second = Workplace(machines("beta"), tmp_path, claim=False)
    away = freelancer.remotes["personal"].rename(tmp_path / "away")
    for round_, (one, other) in enumerate([("a/*", "b/*"), ("c/*", "d/*")]):
        freelancer.machine.acc("install", "--repos", one)
        second.machine.acc("install", "--repos", other)
        away.rename(freelancer.remotes["personal"])
        for office in (freelancer, second, freelancer):
            assert office.machine.json("sync")["result"]["ok"]
        lines = freelancer.machine.read(".acc-setup.txt").splitlines()
        assert sorted(lines) == [f"personal repos {letter}/*" for letter in "abcd"[: 2 * round_ + 2]]
        freelancer.remotes["personal"].rename(away)


def test_a_namesake_on_another_machine_gives_the_store_no_claims(office, machines, tmp_path):
    second = Workplace(machines("beta"), tmp_path, claim=False)
    new_job = bare_remote(second.machine, tmp_path / "new.git")
    second.machine.acc("store", "add", "work", "--remote", new_job, "--repos", "other/*")
    office.sync()
    office.in_lib().save("nobody-fact", "NOBODY-1")
    second.at_work().save("job-fact", "JOB-1")
    second.sync()
    office.assert_apart()
    assert "JOB" not in everything_in(second.machine, new_job)
    assert "other/lib stay on this machine (1 so far)" in office.machine.acc("status").stdout


def test_a_claim_stays_while_any_machine_has_the_store(office, machines, tmp_path):
    second = Workplace(machines("beta"), tmp_path)
    second.machine.acc("store", "remove", "work")
    for each in (second, office, office, second):
        each.sync()
    assert "work repos acme/*" in second.machine.read(".acc-setup.txt")
    office.machine.acc("store", "remove", "work")
    for each in (office, second, office):
        assert each.machine.json("sync")["result"]["ok"]
    assert "work repos" not in second.machine.read(".acc-setup.txt")


# Claude Code's own setting for a project


def local_settings(office):
    return office.shop / ".claude/settings.local.json"


def test_a_claimed_checkout_points_the_host_at_its_store(office):
    machine = office.machine
    write(local_settings(office), '{"permissions": {"allow": ["Bash(make)"]}}')
    machine.acc("remember", "JOB-HOOK", cwd=office.shop)
    machine.acc("remember", "MINE-HOOK")
    first = machine.start(cwd=str(office.shop))
    assert (first.count("JOB-HOOK"), first.count("MINE-HOOK")) == (1, 0)
    assert json.loads(local_settings(office).read_text()) == {
        "permissions": {"allow": ["Bash(make)"]},
        "autoMemoryDirectory": "~/.local/share/acc-hooks/stores/work",
    }
    assert machine.git("status", "--porcelain", cwd=office.shop) == ""
    reply = machine.hook("SessionStart", source="startup", cwd=str(office.shop), session="s2")
    second = reply["hookSpecificOutput"]["additionalContext"]
    assert (second.count("JOB-HOOK"), second.count("MINE-HOOK")) == (0, 1)
    assert "not synced" not in str(reply)


@pytest.mark.parametrize("command", ["uninstall", "store remove work"])
@pytest.mark.parametrize("own", [None, '{"model": "small"}'])
def test_that_setting_goes_with_the_store(office, command, own):
    if own:
        write(local_settings(office), own)
    exclude = write(office.shop / ".git/info/exclude", "*.log\n")
    office.machine.start(cwd=str(office.shop))
    assert "autoMemoryDirectory" in local_settings(office).read_text()
    office.machine.settle()
    office.machine.acc(*command.split())
    if own:
        assert json.loads(local_settings(office).read_text()) == json.loads(own)
    else:
        assert (snapshot(office.shop), exclude.read_text()) == ({}, "*.log\n")


@pytest.mark.parametrize("kind", ["tracked", "linked", "own value", "broken", "unignored"])
def test_a_settings_file_that_is_not_ours_to_change_stays(office, kind):
    file = local_settings(office)
    sources = {"own value": '{"autoMemoryDirectory": "~/elsewhere"}', "broken": "{oops"}
    real = write(office.machine.home / "real.json" if kind == "linked" else file, sources.get(kind, "{}"))
    if kind == "linked":
        file.parent.mkdir()
        file.symlink_to(real)
    if kind == "tracked":
        office.machine.git("add", "-A", cwd=office.shop)
    if kind == "unignored":
        write(office.shop / ".gitignore", "!.claude/**\n")
    assert "work" in office.machine.start(cwd=str(office.shop))
    assert real.read_text() == sources.get(kind, "{}")
