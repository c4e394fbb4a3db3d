"""Machines that add, edit, rename and delete notes, go offline and get killed, against a model of what survives."""

import os
import random
import re
import signal
import warnings
from collections import Counter, defaultdict

from acc_hooks.base import files
from acc_hooks.base.git import Git
from acc_hooks.notes import conflicts, index
from tests.support.machine import Machine, bare_remote, converge

ODDS = {
    "add": 20,
    "append": 16,
    "rewrite": 10,
    "rename": 6,
    "delete": 6,
    "sync": 28,
    "killed_sync": 10,
    "network": 4,
}
_STEPS = [(Git, "attempt"), *((files, name) for name in ("stage", "place", "exchange", "append", "remove"))]


def killed_sync(machine, step):
    """Sync in a child that gets SIGKILL before its `step`th git call or file operation. False if it finished first."""
    with warnings.catch_warnings(action="ignore"):
        child = os.fork()
    if child:
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    left = iter(range(step, -1, -1))

    def counted(function):
        def call(*args, **options):
            if not next(left):
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args, **options)

        return call

    try:
        for owner, name in _STEPS:
            setattr(owner, name, counted(getattr(owner, name)))
        machine.sync()
    finally:
        os._exit(0)


def facts_in(source):
    return set(re.findall(r"fact-\d+\b", source))


class Simulation:
    def __init__(self, folder, seed, count):
        self.random = random.Random(seed)
        self.machines = [Machine(folder, f"m{number}") for number in range(count)]
        self.remote = bare_remote(self.machines[0], folder / "remote.git")
        self.serial = 0
        self.must_survive = set()
        self.touched_by = defaultdict(
            set
        )  # for each note's lineage, the machines that changed it after its creation
        self.deleted = set()
        self.changed_without_line = set()
        self.done = Counter()
        for machine in self.machines:
            self.network(machine)
            machine.adopt(machine.home / "link.git")
        for _ in range(12):
            self.add(self.machines[0])
        converge(*self.machines)

    def _fact(self):
        self.serial += 1
        self.must_survive.add(f"fact-{self.serial}")
        return f"fact-{self.serial}"

    def _pick(self, machine):
        # Mostly among a few notes, so that machines really collide.
        notes = sorted(path for path in machine.store.glob("n*.md"))
        path = self.random.choice(notes[:6] if self.random.random() < 0.6 else notes)
        self.touched_by[self._lineage(path)].add(machine.name)
        # After a kill a note can be there before its line, which this machine then cannot rename or remove with it.
        if f"({path.name})" not in machine.read():
            self.changed_without_line.add(self._lineage(path))
        return path

    @staticmethod
    def _lineage(path):
        return re.match(r"n\d+", path.name)[0]

    def add(self, machine):
        fact = self._fact()
        words = (" ".join(f"{self.random.getrandbits(32):x}" for _ in range(8)) for _ in range(4))
        machine.learn(f"n{self.serial}", "\n\n".join([f"- {fact}", *words]))

    def append(self, machine):
        machine.append(self._pick(machine).name, f"- {self._fact()}\n")

    def rewrite(self, machine):
        path = self._pick(machine)
        old = self.random.choice(sorted(facts_in(path.read_text())))
        self.must_survive.discard(old)
        path.write_text(re.sub(rf"{old}\b", self._fact(), path.read_text()))

    def rename(self, machine):
        path = self._pick(machine)
        self.serial += 1
        new = path.rename(path.with_name(f"{self._lineage(path)}-r{self.serial}.md"))
        machine.write("MEMORY.md", machine.read().replace(f"({path.name})", f"({new.name})"))

    def delete(self, machine):
        path = self._pick(machine)
        self.must_survive -= facts_in(path.read_text())
        if len(list(machine.store.glob(f"{self._lineage(path)}[.-]*"))) == 1:
            self.deleted.add(self._lineage(path))
        machine.write("MEMORY.md", index.without(machine.read(), {path.name}))
        path.unlink()

    def network(self, machine):
        link = machine.home / "link.git"
        link.unlink() if link.is_symlink() else link.symlink_to(self.remote)

    def sync(self, machine):
        outcome = machine.sync()
        assert outcome.status in ("synced", "offline"), outcome

    def killed_sync(self, machine):
        self.done["kills that landed"] += killed_sync(machine, self.random.randrange(70))

    def run(self, operations):
        for name in self.random.choices(list(ODDS), list(ODDS.values()), k=operations):
            getattr(self, name)(self.random.choice(self.machines))
            self.done[name] += 1
        for machine in self.machines:
            if not (machine.home / "link.git").is_symlink():
                self.network(machine)
        return self._faults(converge(*self.machines))

    def _faults(self, final):
        listed = Counter(entry.target for entry in index.entries(final["MEMORY.md"].split("\n")))
        notes = final.keys() - {"MEMORY.md"}
        undisputed = {lineage for lineage in self.deleted if len(self.touched_by[lineage]) == 1}
        mismatched = {
            p for p in notes ^ listed.keys() if re.match(r"n\d+", p)[0] not in self.changed_without_line
        }
        found = {
            "lost facts": self.must_survive - facts_in("\n".join(final.values())),
            "deleted notes that came back": {
                path for path in notes if re.match(r"n\d+", path)[0] in undisputed
            },
            "files with git markers": {
                path for path, source in final.items() if conflicts.marker_line(source)
            },
            "notes without an index line": mismatched & notes,
            "dead index lines": mismatched - notes,
            "doubled index lines": {target for target, count in listed.items() if count > 1},
        }
        return {kind: sorted(items) for kind, items in found.items() if items}
