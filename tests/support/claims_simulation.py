"""Agents in personal, claimed and undecided projects on several machines, with syncs between any two of their steps."""

import random
import re
from collections import Counter

from tests.support.machine import Machine, line, note, write
from tests.support.simulation import killed_sync
from tests.support.workplace import Agent, Workplace

ODDS = {
    "note": 10,
    "edit": 3,
    "script": 2,
    "command": 2,
    "commit": 1,
    "by_hand": 1,
    "hooks": 9,
    "stop": 4,
    "restart": 2,
    "sync": 6,
    "killed": 2,
}
PROJECTS = {"JOB": "shop", "MINE": "blog", "NOBODY": "lib"}


class Desk:
    """One project on one machine, and the session that is running there. Its calls are reported late."""

    def __init__(self, office, mark):
        self.office = office
        self.machine = office.machine
        self.mark = mark
        self.project = getattr(office, PROJECTS[mark])
        self.agent = Agent(self.machine, self.project, f"{self.machine.name}-{mark[0]}").begin()


class ClaimsSimulation:
    def __init__(self, folder, seed, count):
        self.random = random.Random(seed)
        self.offices = [Workplace(Machine(folder, f"m{number}"), folder) for number in range(count)]
        self.desks = [Desk(office, mark) for office in self.offices for mark in PROJECTS]
        self.numbered = 0
        self.written = set()
        self.done = Counter()

    def _fact(self, mark):
        self.numbered += 1
        return f"{mark}-{self.numbered}x"

    def _note_down(self, fact, output):
        """A call that is refused has written nothing, and the agent is told where to write."""
        if output is None:
            self.done["calls refused"] += 1
        else:
            self.written.add(fact)

    def note(self, desk):
        fact = self._fact(desk.mark)
        self.written.add(fact)
        desk.agent.save(fact.lower(), fact, reports=False, type=self.random.choice(["project", "feedback"]))

    def edit(self, desk):
        """Of any note in the memory folder that the host names."""
        notes = sorted(desk.agent.memory.glob("*-*x.md"))
        if notes:
            fact = self._fact(desk.mark)
            self._note_down(
                fact,
                desk.agent.edit(self.random.choice(notes), "\n---\n", f"\n---\n- {fact}\n", reports=False),
            )

    def script(self, desk):
        fact = self._fact(desk.mark)
        name = f"{fact.lower()}-s"
        command = (
            f"cd {desk.agent.memory} && echo {fact} > {name}.md && echo '{line(name).strip()}' >> MEMORY.md"
        )
        self._note_down(fact, desk.agent.run(command, reports=False))

    def command(self, desk):
        fact = self._fact(desk.mark)
        self._note_down(fact, desk.agent.run(f"acc remember {fact} --force", reports=False))

    def commit(self, desk):
        who = "-c user.name=Agent"
        desk.agent.run(
            f"cd {desk.agent.memory} && git add -A && git {who} commit -m 'What {desk.mark}-0x taught'"
        )

    def by_hand(self, desk):
        """The user, in an editor."""
        fact = self._fact("MINE")
        self.written.add(fact)
        write(desk.machine.store / f"{fact.lower()}-h.md", note(fact.lower(), fact))

    def hooks(self, desk):
        desk.agent.report_calls()

    def stop(self, desk):
        desk.agent.stop()
        desk.agent.begin()

    def restart(self, desk):
        """A new session. Now and then, one in a checkout that needs none has no hooks."""
        desk.agent.stop()
        needs_hooks = desk.mark == "NOBODY" or (
            desk.mark == "JOB" and not (desk.project / ".claude").exists()
        )
        has_hooks = needs_hooks or self.random.random() < 0.8
        desk.agent = Agent(desk.machine, desk.project, f"s{self._fact('')}", has_hooks=has_hooks).begin()
        desk.agent.hook("SessionStart", source="startup")

    def sync(self, desk):
        desk.machine.sync()

    def killed(self, desk):
        killed_sync(desk.machine, self.random.randrange(90))

    def run(self, operations):
        """The faults found, by kind."""
        for name in self.random.choices(list(ODDS), list(ODDS.values()), k=operations):
            getattr(self, name)(self.random.choice(self.desks))
            self.done[name] += 1
        for desk in self.desks:
            desk.agent.stop()
        for office in self.offices * 2:
            office.sync()
        history = {store: self.offices[0].history(store) for store in ("personal", "work")}
        on_disk = "".join(
            file.read_text() for office in self.offices for file in office.machine.home.rglob("*.md")
        )
        with_a_remote = {fact for fact in self.written if not fact.startswith("NOBODY")}
        self.held = sorted(fact for fact in with_a_remote if fact not in "".join(history.values()))
        self.done["held for the user"] = len(self.held)
        self.done["facts"] = len(self.written)
        found = {
            "in the personal remote": set(re.findall(r"(?i)(?:job|nobody)[- ]\w+", history["personal"])),
            "in the work remote": set(re.findall(r"(?i)(?:mine|nobody)[- ]\w+", history["work"])),
            "lost": {fact for fact in self.written if fact not in on_disk},
        }
        return {kind: sorted(items) for kind, items in found.items() if items}
