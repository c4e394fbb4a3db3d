"""The real Claude Code, with no permission beyond its defaults, in personal, claimed and undecided projects."""

import copy
from concurrent.futures import ThreadPoolExecutor

from tests.support import clients
from tests.support.clients import call
from tests.support.machine import line, note
from tests.support.workplace import Workplace

pytestmark = clients.needs_clients


def working_in(office, project):
    machine = copy.copy(office.machine)
    machine.cwd = project
    return machine


def saving(folder, fact, **keys):
    """As the host's own instructions have it."""
    name = fact.lower()
    return [
        call("Write", file_path=folder / f"{name}.md", content=note(name, f"{fact} body", **keys)),
        call("Read", file_path=folder / "MEMORY.md"),
        call(
            "Edit",
            file_path=folder / "MEMORY.md",
            old_string="# Memory\n",
            new_string=f"# Memory\n{line(name, f'{fact} hook')}",
        ),
    ]


def headless(machine, steps, *args):
    return clients.run(machine, [clients.INSTALLED / "claude", "-p", "go", *args], steps)


def test_three_kinds_of_project_at_once_on_two_machines(office, machines, tmp_path):
    second = Workplace(machines("beta"), tmp_path, claim=False)
    runs = []
    for number, each in enumerate((office, second)):
        for mark, project in (("JOB", each.shop), ("MINE", each.blog), ("NOBODY", each.lib)):
            machine = working_in(each, project)
            steps = saving(machine.store, f"{mark}-{number}a") + saving(
                machine.store, f"{mark}-{number}b", type="feedback"
            )
            if (number, mark) == (0, "JOB"):
                runs.append((clients.claude_at_terminal, machine, "go", steps, []))
            else:
                runs.append((headless, machine, steps))
    with ThreadPoolExecutor(len(runs)) as pool:
        running = [pool.submit(*each) for each in runs]
        while not all(each.done() for each in running):
            office.machine.acc("sync")
            second.machine.acc("sync")
        for each in running:
            each.result()

    without_hooks = ("--settings", '{"disableAllHooks": true}')
    headless(working_in(office, office.shop), saving(office.work, "JOB-2a"), *without_hooks)
    headless(working_in(office, office.lib), saving(office.machine.store, "NOBODY-2a"), *without_hooks)
    second.claim()
    second.sync()
    facts = [f"-{number}{letter} body" for number in "01" for letter in "ab"]
    work = [f"JOB{end}" for end in (*facts, "-2a body", "-2a hook", "-0a hook", "-1b hook")]
    office.assert_apart(work=work, personal=[f"MINE{end}" for end in facts])
    assert (office.held(), second.held()) == (["nobody-2a.md"], [])
    assert "NOBODY-1b hook" in headless(working_in(second, second.lib), []).sent(0)


def test_a_pointed_checkout_gets_each_index_once_and_corrects_in_place(office):
    machine = working_in(office, office.shop)
    machine.acc("remember", "JOB-HOOK port 1.", "--name", "ports")
    machine.acc("remember", "MINE-HOOK", "--name", "habit", cwd=office.blog)
    headless(machine, [])
    file = office.work / "ports.md"
    steps = [
        call("Read", file_path=file),
        call("Edit", file_path=file, old_string="port 1.", new_string="port 2.", replace_all=True),
        call("Read", file_path=machine.store / "habit.md"),
    ]
    session = headless(machine, steps)
    assert (session.sent(0).count("JOB-HOOK"), session.sent(0).count("MINE-HOOK")) == (1, 1)
    assert "name: habit" in session.sent()
    office.assert_apart(work=["port 2."])


def test_an_undecided_project_corrects_its_notes_unasked(office):
    machine = working_in(office, office.lib)
    headless(machine, saving(machine.store, "NOBODY-1"))
    [file] = (machine.home / ".local/share/acc-hooks/waiting").glob("*/nobody-1.md")
    headless(
        machine,
        [
            call("Read", file_path=file),
            call("Edit", file_path=file, old_string=" body", new_string=" mended"),
        ],
    )
    assert "NOBODY-1 mended" in file.read_text()


def test_at_a_terminal_the_user_decides_in_the_hosts_own_prompt(office):
    machine = working_in(office, office.shop)
    machine.learn("tea", "HELD-FACT", learned_in="example.invalid/acme/shop")
    steps = [
        call("Write", file_path=machine.store / "me.md", content=note("me", "ABOUT-ME", type="user")),
        call("Bash", command="acc release tea"),
    ]
    answers = [["is about you", "\r"], ["HELD-FACT", "\r"]]
    clients.claude_at_terminal(machine, "go", steps, answers)
    office.assert_apart(personal=["ABOUT-ME", "HELD-FACT"])
    assert "ABOUT-ME" not in office.history("work")
