"""A write lands in its project's store. What gets elsewhere all the same waits for the user."""

import shutil

import pytest

from acc_hooks.system import paths
from tests.support.machine import line, note, snapshot, write
from tests.support.workplace import Agent

AS_AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "w1"}


@pytest.fixture
def habits(office):
    """A personal note that has been pushed."""
    office.machine.learn("habits", "MINE habit.", type="feedback")
    office.sync()
    return office.machine.store / "habits.md"


def test_a_new_note_and_its_line_are_sent_to_their_store(office):
    before = snapshot(office.machine.store)
    worker = office.at_work()
    worker.save("job-fact", "JOB-1", reports=False)
    assert snapshot(office.machine.store) == before
    worker.save("job-rule", "JOB-2", type="feedback")
    worker.write(office.machine.store / "job-fact.md", note("job-fact", "JOB-3"))
    office.assert_apart(work=["JOB-1 hook", "JOB-2 hook", "JOB-3"])
    assert sorted(snapshot(office.work)) == ["MEMORY.md", "job-rule.md", "shop/MEMORY.md", "shop/job-fact.md"]
    assert office.machine.codes("--store", "work") == [
        "ACC023"
    ]  # JOB-2 against JOB-3, and nothing on the indexes


def test_two_sessions_that_use_one_name_keep_both_notes(office):
    for session in ("w1", "w2"):
        office.at_work(session).save("testing", f"JOB-{session}", reports=False)
    office.at_home().save("testing", "MINE-1", type="feedback")
    office.assert_apart(work=["JOB-w1 hook", "JOB-w2 hook"], personal=["MINE-1 hook"])


@pytest.mark.parametrize(
    "command",
    [
        "echo JOB >> ~/memory/habits.md",
        "sed -i s/habit/JOB/ $HOME/memory/habits.md",
        "cd ~/memory && tee -a habits.md <<< JOB",
        "python3 -c \"open('{store}/habits.md', 'a').write('JOB')\"",
        "cp {source} ~/memory/",
        "git -C ~/memory commit --allow-empty -m JOB",
    ],
)
def test_any_other_write_is_refused_and_told_where_to_go(office, habits, command):
    source = write(office.shop / "job.txt", "JOB")
    worker = office.at_work()
    assert worker.run(command.format(store=office.machine.store, source=source)) is None
    assert worker.edit(habits, "habit.", "JOB.") is None
    assert worker.said.count(f"belongs in {office.work}/") == 2
    office.assert_apart()
    assert office.held() == []


def test_looking_at_another_store_is_no_write(office, habits):
    worker = office.at_work()
    for command in ("cat ~/memory/habits.md | head", "grep -r habit ~/memory", "cp ~/memory/habits.md ."):
        assert worker.run(command) is not None


@pytest.mark.parametrize("answer", [True, False])
def test_at_a_terminal_the_user_decides_on_such_a_write(office, habits, answer):
    worker = office.at_work(answer=answer)
    worker.edit(habits, "MINE habit.", "MINE habit, reworded.")
    worker.run("echo 'Appended at work.' >> ~/memory/habits.md")
    assert len(worker.questions) == 2
    assert "example.invalid/me/memory" in worker.questions[0]
    office.at_home().edit(habits, "MINE", "MINE own")
    office.assert_apart(personal=["MINE own"] + ["reworded", "Appended at work."] * answer)
    assert office.held() == []


@pytest.mark.parametrize("is_pointed", [False, True])
@pytest.mark.parametrize("answer", [True, False, None])
@pytest.mark.parametrize(
    ("kind", "body"), [("user", "Likes tea."), ("feedback", "Be brief in all projects.")]
)
def test_a_note_about_the_user_goes_to_neither_remote_until_they_say(office, is_pointed, answer, kind, body):
    if is_pointed:
        office.machine.start(cwd=str(office.shop))
    worker = office.at_work(answer=answer)
    for _ in range(1 + (answer is False)):  # the agent is told to write it again
        worker.save("me", body, type=kind)
    assert len(worker.questions) == (answer is not None)
    office.sync()
    assert body not in office.history("work")
    assert (body in office.history("personal")) == bool(answer)
    if not answer:
        office.machine.acc("release", "me", "--store", "personal")
    office.assert_apart(personal=[f"{body} hook"])
    assert body not in office.history("work")


def test_the_agent_may_read_and_write_its_projects_store_unasked(office, habits):
    machine = office.machine
    machine.acc("remember", "JOB-1", "--name", "job-fact", cwd=office.shop)
    reading = next(command for command in machine.hook_commands("PreToolUse") if "--reads" in command)

    def decision(tool, file, project):
        fields = {
            "tool_name": tool,
            "tool_input": {"file_path": str(file)},
            "cwd": str(project),
            "session": project.name,
        }
        reply = machine.hook(
            "PreToolUse", command=reading if tool == "Read" else machine.guard_command(), **fields
        )
        return reply.get("hookSpecificOutput", {}).get("permissionDecision")

    fact = office.work / "job-fact.md"
    assert [decision(tool, fact, office.shop) for tool in ("Read", "Edit")] == ["allow", "allow"]
    assert [decision(tool, fact, office.blog) for tool in ("Read", "Edit")] == [None, "ask"]
    assert decision("Read", habits, office.shop) == "allow"
    assert decision("Edit", office.work / ".git/hooks/pre-commit", office.shop) is None


def test_without_the_hook_before_it_a_new_note_still_moves(office):
    worker = office.at_work()
    source = note("job-fact", "JOB-1", originSessionId="w1")
    file = office.machine.write("job-fact.md", source)
    office.machine.append("MEMORY.md", line("job-fact", "JOB-2"))
    office.machine.sync()
    worker.report("Write", file_path=str(file), content=source)
    worker.report("Write", file_path=str(office.machine.store / "MEMORY.md"), content=office.machine.read())
    office.machine.write("job-fact.md", "JOB-3\n")
    worker.report("Bash", command=f"echo JOB-3 >> {file}")
    office.assert_apart(work=["JOB-1", "JOB-2", "JOB-3"])
    assert office.held() == []


def test_commands_and_the_inbox_write_to_the_projects_store(office):
    machine = office.machine
    machine.acc("remember", "JOB-1 by command.", cwd=office.shop)
    machine.acc("remember", "MINE-1 by command.")
    machine.install("--host", "codex")
    hook = machine.hook_command("Stop", machine.home / ".codex/hooks.json")
    for project, fact in ((office.shop, "JOB-2"), (office.lib, "NOBODY-1")):
        write(project / f".acc-inbox-{paths.key(fact)[-16:]}/note.md", f"{fact} from a sandbox.\n")
        machine.hook("Stop", session=fact, cwd=str(project), command=hook)
    worker = office.at_work()
    assert "nothing was written" in worker.run("acc remember JOB-3 --store personal")
    assert "Wrote" in worker.run("cd ~ && acc remember 'JOB-4 after a cd.'")
    office.assert_apart(work=["JOB-1", "JOB-2", "JOB-4"], personal=["MINE-1"])
    assert "NOBODY-1" in machine.acc("list", cwd=office.lib).stdout


# Sessions in several projects


@pytest.mark.parametrize("tool", ["Read", "Edit", "Grep"])
def test_a_session_above_a_project_works_for_it_once_it_opens_a_file(office, tool):
    agent = Agent(office.machine, office.shop.parent, "s1").begin()
    agent.report(tool, file_path=str(write(office.shop / "app.py", "price = 1\n")))
    agent.save("job-fact", "JOB fact.")
    office.assert_apart(work=["JOB fact. hook"])
    assert (office.work / "shop/job-fact.md").exists()


@pytest.mark.parametrize("command", ["ls ../shop", "du -s ~/code/shop/ ~/code/lib", "cat ../lib/lib.py"])
def test_naming_a_work_folder_or_reading_a_library_holds_nothing(office, command):
    write(office.lib / "lib.py", "x = 1\n")
    agent = office.at_home()
    agent.run(command)
    agent.save("mine", "MINE fact.")
    office.assert_apart(personal=["MINE fact."])


@pytest.mark.parametrize("command", ["cat ../shop/app.py", "acc search price --store work"])
def test_a_session_that_has_seen_both_kinds_of_project_leaves_its_note_to_the_user(office, command):
    write(office.shop / "app.py", "price = 1\n")
    agent = office.at_home()
    agent.run(command)
    agent.save("nobody-fact", "NOBODY-1")
    office.assert_apart()
    assert "nobody-fact.md" in office.held()


def test_innocent_edits_sync_while_a_work_turn_runs(office, habits):
    office.at_work().save("job-fact", "JOB-1", reports=False)
    blogger = office.at_home()
    blogger.run(
        "sed -i 's/habit\\./habit, by sed./' ~/memory/habits.md && cp ~/memory/habits.md ~/memory/copy.md"
    )
    office.machine.learn("by-hand", "MINE by hand.")
    office.assert_apart(personal=["by sed.", "MINE by hand."])
    assert office.held() == []


def test_at_work_the_agent_is_not_asked_to_mend_a_personal_note(office, habits):
    habits.write_text("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
    office.sync()
    assert "conflict markers" in office.machine.start()
    assert "conflict markers" not in office.machine.start(cwd=str(office.shop), session="s2")


# Doubt holds


@pytest.mark.parametrize("project", ["shop", "lib"])
def test_what_a_session_without_hooks_writes_is_held(office, habits, project):
    machine = office.machine
    agent = Agent(machine, getattr(office, project), "off", has_hooks=False).begin()
    agent.save("nobody-fact", "NOBODY-1 zebra", keywords="zebra", type="feedback")
    agent.write(machine.store / "nobody-plain.md", "NOBODY-2 has no frontmatter.\n")
    agent.edit(machine.store / "MEMORY.md", "# Memory\n", "# Memory\nNOBODY-3 is in the index.\n")
    agent.run("echo NOBODY-4 >> ~/memory/habits.md")
    office.at_home().save("mine-fact", "MINE-1")
    office.assert_apart(personal=["MINE-1"])
    assert office.held() == ["MEMORY.md", "habits.md", "nobody-fact.md", "nobody-plain.md"]
    assert machine.prompt("zebra", session="s2") == ""
    assert "NOBODY-1" in machine.prompt("zebra", cwd=str(agent.project), session="s3")


def test_with_hooks_off_a_pointed_checkout_still_writes_to_its_store(office):
    office.machine.start(cwd=str(office.shop))
    office.at_work("off", has_hooks=False).save("job-fact", "JOB-1")
    office.assert_apart(work=["JOB-1 hook"])


def test_a_note_of_an_unknown_session_is_held(office):
    office.machine.learn("nobody-fact", "NOBODY-1", originSessionId="never-seen")
    assert "may come from any project" in office.machine.acc("sync").stdout
    office.assert_apart()


@pytest.fixture
def edited(office, habits):
    """A personal note to which a work session has added a line, which only the hook after it has seen."""
    office.machine.append("habits.md", "JOB rota\n")
    assert "until the user decides" in office.at_work().report("Edit", file_path=str(habits))
    return office


@pytest.mark.parametrize("damage", ["empty", "missing", "garbled", "wrong types", "unwritable", "rewritten"])
def test_a_lost_record_holds_what_is_not_yet_pushed(edited, damage):
    machine = edited.machine
    folder = machine.home / ".local/share/acc-hooks/sources"
    contents = {"garbled": "{\0\0", "wrong types": '{"began_at": 1, "learned_in": {"habits.md": 7}}'}
    for file in folder.iterdir():
        file.write_text(contents.get(damage, ""))
    if damage in ("missing", "unwritable"):
        shutil.rmtree(folder)
    if damage == "unwritable":
        folder.write_text("")
    if damage == "rewritten":
        edited.at_home().save("fact", "Fact.")
    assert "the record of where it was learned is missing" in machine.acc("sync").stdout
    edited.assert_apart()
    assert "habits.md" in edited.held()


@pytest.mark.parametrize(
    "damage",
    [("repos =", "repos"), ("repos =", "repo ="), ("path =", "where ="), ("[stores.", "[store."), None],
)
def test_a_claim_that_has_vanished_stops_the_push(office, damage):
    machine = office.machine
    machine.acc("install", "--repos", "*")
    config = machine.home / ".config/acc-hooks/config.toml"
    whole = config.read_text()
    config.write_text(whole.replace(*damage) if damage else "")
    (machine.store / ".acc-setup.txt").write_text("personal repos *\n")
    office.at_work().save("job-fact", "JOB-1")
    machine.learn("mine-fact", "MINE-1")
    assert "othing is pushed" in machine.acc("sync").stdout
    assert "othing is pushed" in machine.acc("status").stdout
    assert "MINE" not in office.history("personal")
    config.write_text(whole)
    office.assert_apart(work=["JOB-1"], personal=["MINE-1"])


def test_several_claims_in_one_string_all_count(office):
    config = office.machine.home / ".config/acc-hooks/config.toml"
    config.write_text(config.read_text().replace('"acme/*"', '"acme/*, other/*"'))
    office.in_lib().save("job-fact", "JOB-1")
    office.assert_apart(work=["JOB-1"])


def test_a_commit_by_hand_leaks_neither_text_nor_message(edited):
    machine = edited.machine
    machine.git("commit", "-am", "Note the JOB rota")
    edited.assert_apart()
    assert "JOB rota" in machine.read("habits.md")


def test_held_text_stays_held_when_it_moves(edited):
    machine = edited.machine
    machine.acc("edit", "habits", "--domain", "ops")
    edited.assert_apart()
    (machine.store / "ops/habits.md").rename(machine.store / "other.md")
    edited.assert_apart()
    assert "other.md" in edited.held()


def test_a_note_is_free_again_once_the_edit_is_undone(edited):
    edited.machine.git("checkout", "habits.md")
    edited.sync()
    edited.at_home().edit(edited.machine.store / "habits.md", "MINE habit.", "MINE newer habit.")
    edited.assert_apart(personal=["MINE newer habit."])


def test_forgetting_held_text_keeps_a_copy(edited):
    result = edited.machine.json("forget", "habits")["result"]
    assert result["restorable"]
    with open(result["copy"]) as copy:
        assert "JOB rota" in copy.read()


# Release


def test_only_the_new_lines_of_an_edited_note_move(edited):
    committed = edited.machine.git("show", "HEAD:habits.md")
    edited.machine.acc("release", "habits", "--store", "work")
    assert edited.machine.read("habits.md").strip() == committed
    edited.assert_apart(work=["JOB rota"], personal=["MINE habit."])


def test_release_lets_go_exactly_what_it_showed(edited):
    machine = edited.machine
    machine.append("habits.md", "".join(f"JOB line {number}\n" for number in range(9)))
    assert "+ JOB line 8" in machine.acc("release").stdout
    machine.append("habits.md", "JOB afterwards\n")
    assert "+ JOB afterwards" in machine.refused("release", "habits")
    edited.assert_apart()
    machine.acc("release", "habits")
    edited.sync()
    assert "JOB afterwards" in edited.history("personal")


def test_an_attachment_is_released_to_where_its_note_links(office):
    agent = office.at_work()
    agent.report("Write", file_path=str(office.machine.write("img/plan.png", b"\x89PNG\0")))
    agent.save("plan", "JOB ![plan](img/plan.png)")
    office.machine.acc("release", "plan.png", "--store", "work")
    assert (office.work / "shop/img/plan.png").exists()


@pytest.mark.parametrize("answer", [True, False, None])
@pytest.mark.parametrize(
    ("command", "asked", "done"),
    [
        ("acc release habits", "+ JOB rota", "Released"),
        ("acc install --repos 'other/*'", "personal store", "Chose"),
        ("acc store add lib --repos 'other/*'", "where notes go", "Added"),
        ("acc store remove work", "where notes go", "Removed"),
        ("acc remember 'Likes tea.' --type user", "another store", "memory/likes-tea.md"),
    ],
)
def test_an_agent_passes_a_decision_on_through_the_hosts_prompt(edited, command, asked, done, answer):
    agent = edited.at_work("w2", answer=answer)
    output = agent.run(command) or ""
    assert [asked in question for question in agent.questions] == [True] * (answer is not None)
    assert (done in output) == bool(answer)


def test_the_users_word_holds_for_one_call(edited):
    agent = edited.at_work(answer=False)
    agent.run("acc release habits")
    agent.begin()
    assert "for the user to decide" in edited.machine.refused("release", "habits", env=AS_AGENT)
