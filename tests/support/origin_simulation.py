"""Agents in claimed and unclaimed projects on several machines, with syncs between any two of their steps."""

import random
import re
from collections import Counter

from tests.support.machine import Machine, line, note
from tests.support.simulation import killed_sync
from tests.support.workplace import Agent, Workplace

ODDS = {
    "note": 10,
    "edit": 3,
    "script": 2,
    "command": 2,
    "commit": 1,
    "hooks": 9,
    "stop": 4,
    "sync": 6,
    "killed": 2,
}


class Session(Agent):
    """Its writes are reported late, as a batch's hook runs after its last call."""

    def __init__(self, office, mark):
        super().__init__(office.machine, office.shop if mark == "JOB" else office.blog, f"{mark}-session")
        self.mark = mark
        self.unreported = []
        self.is_in_turn = False

    def in_turn(self):
        if not self.is_in_turn:
            self.begin()
        self.is_in_turn = True

    def hooks(self):
        for tool, tool_input in self.unreported:
            self.report(tool, **tool_input)
        self.unreported = []


class OriginSimulation:
    def __init__(self, folder, seed, count):
        self.random = random.Random(seed)
        self.offices = [Workplace(Machine(folder, f"m{number}"), folder) for number in range(count)]
        self.sessions = [Session(office, mark) for office in self.offices for mark in ("JOB", "MINE")]
        self.written = set()
        self.saved_plainly = set()  # in a new note, by a tool or a command
        self.done = Counter()

    def _fact(self, session):
        session.in_turn()
        fact = f"{session.mark}-{len(self.written)}x"
        self.written.add(fact)
        return fact

    def note(self, session):
        fact = self._fact(session)
        self.saved_plainly.add(fact)
        kind = self.random.choice(["project", "feedback"])
        session.unreported.append(("Write", session.put_note(fact.lower(), f"- {fact}", type=kind)))
        session.unreported.append(("Write", session.put_line(line(fact.lower(), self._fact(session)))))

    def edit(self, session):
        """Of a personal note, and so with a claimed session's text in it if one makes it."""
        notes = sorted(session.machine.store.glob("mine-*.md"))
        if notes:
            path = self.random.choice(notes)
            added = f"- {self._fact(session)}\n"
            session.machine.append(path.name, added)
            session.unreported.append(
                ("Edit", {"file_path": str(path), "old_string": "", "new_string": added})
            )
            if session.mark == "JOB":  # the whole note now waits for the user
                self.saved_plainly -= set(re.findall(r"MINE-\d+x", path.read_text()))

    def script(self, session):
        """No hook can tell what it wrote."""
        fact = self._fact(session)
        session.machine.write(f"{fact.lower()}-s.md", note(fact.lower(), fact))
        session.machine.append("MEMORY.md", line(f"{fact.lower()}-s"))

    def command(self, session):
        fact = self._fact(session)
        self.saved_plainly.add(fact)
        env = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session.fields["session"]}
        session.machine.acc("remember", fact, "--force", cwd=session.fields["cwd"], env=env)

    def commit(self, session):
        session.in_turn()
        session.machine.git("add", "-A")
        session.machine.git("commit", "--allow-empty", "-m", f"Save what {session.mark} taught")

    def hooks(self, session):
        session.hooks()

    def stop(self, session):
        session.hooks()
        session.stop()
        session.is_in_turn = False

    def sync(self, session):
        session.machine.sync()

    def killed(self, session):
        killed_sync(session.machine, self.random.randrange(90))

    def run(self, operations):
        """The faults found, by kind."""
        for name in self.random.choices(list(ODDS), list(ODDS.values()), k=operations):
            getattr(self, name)(self.random.choice(self.sessions))
            self.done[name] += 1
        for session in self.sessions:
            self.stop(session)
        for office in self.offices * 2:
            office.sync()
        history = {store: self.offices[0].history(store) for store in ("personal", "work")}
        on_disk = ""
        for office in self.offices:
            for store in (office.machine.store, office.work):
                on_disk += "".join(file.read_text() for file in store.rglob("*.md"))
        self.done["held for the user"] = sum(fact not in "".join(history.values()) for fact in self.written)
        self.done["facts"] = len(self.written)
        found = {
            "work in the personal remote": set(re.findall(r"(?i)job[- ]\w+", history["personal"])),
            "personal text in the work remote": set(re.findall(r"(?i)mine[- ]\w+", history["work"])),
            "lost": {fact for fact in self.written if fact not in on_disk},
            "never pushed": {fact for fact in self.saved_plainly if fact not in "".join(history.values())},
        }
        return {kind: sorted(items) for kind, items in found.items() if items}
