"""Machines that edit notes and indexes, go offline and get killed, against a model of what must survive."""

import os
import random
import re
import signal
import warnings
from collections import Counter, defaultdict
from unittest import mock

from acc_hooks.git.run import Git
from acc_hooks.merge import conflicts, three_way, verifier
from acc_hooks.notes.indexes import index
from acc_hooks.sync.incoming import tree_check
from acc_hooks.system import files
from tests.support.machine import Machine, bare_remote, converge, line, note, snapshot

ODDS = {
    "add": 12,
    "add_short": 4,
    "append": 8,
    "add_section": 7,
    "add_task": 4,
    "tick": 2,
    "rewrite": 7,
    "reword_line": 4,
    "rename": 5,
    "delete": 6,
    "tidy": 1,
    "sync": 27,
    "killed_sync": 9,
    "network": 4,
}
TOPICS = ("## Payments", "## Deploys", "## Billing")
TASK = "- [ ] write tests"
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


def sections_of(source):
    """Each line with the `##` heading above it."""
    heading = ""
    for each in source.split("\n"):
        if each.startswith("## "):
            heading = each
        yield heading, each


def lineage_of(name):
    return re.match(r"n\d+", name)[0]


class Simulation:
    def __init__(self, folder, seed, count):
        self.random = random.Random(seed)
        self.machines = [Machine(folder, f"m{number}") for number in range(count)]
        self.remote = bare_remote(self.machines[0], folder / "remote.git")
        self.serial = 0
        self.must_survive = set()
        self.written_in = {}  # for a fact in a note's body: the note's lineage, and the heading
        self.tasks = set()  # likewise
        self.blocks = {}  # by the fact in each
        self.touched_by = defaultdict(set)  # the machines that changed a lineage after its creation
        self.deleted = set()
        self.done = Counter()
        for machine in self.machines:
            self.network(machine)
            machine.adopt(machine.home / "link.git")
        self.machines[0].write("MEMORY.md", "# Memory\n")
        for _ in range(12):
            self.add(self.machines[0])
        converge(*self.machines)

    def _fact(self):
        self.serial += 1
        self.must_survive.add(f"fact-{self.serial}")
        return f"fact-{self.serial}"

    def _pick(self, machine):
        # Mostly among a few notes, so that machines really collide.
        notes = sorted(machine.store.glob("n*.md"))
        path = self.random.choice(notes[:6] if self.random.random() < 0.6 else notes)
        self.touched_by[lineage_of(path.name)].add(machine.name)
        return path

    def _edit_indexes(self, machine, change):
        for path in machine.store.glob("*.md"):
            if index.has_index_name(path.name) and (new := change(path.read_text())) != path.read_text():
                path.write_text(new)

    def _record_place(self, path, fact):
        heading = next(heading for heading, each in sections_of(path.read_text()) if fact in facts_in(each))
        self.written_in[fact] = (lineage_of(path.name), heading)

    def _create(self, machine, fact, body):
        name = f"n{self.serial}"
        self._record_place(
            machine.write(f"{name}.md", note("fact", body, "Something that was learned")), fact
        )
        topic = self.random.choice(TOPICS)
        machine.write("MEMORY.md", index.with_lines(machine.read(), [line(name).strip()], topic))

    def add(self, machine):
        fact = self._fact()
        words = (" ".join(f"{self.random.getrandbits(32):x}" for _ in range(8)) for _ in range(4))
        sections = ["## Backend", "### Fix", "Restart it.", "## Frontend", "### Fix", "Restart it."]
        self._create(machine, fact, "\n\n".join([f"- {fact}", *words, *sections]))

    def add_short(self, machine):
        """Nearly all of it is the frontmatter that every note has."""
        fact = self._fact()
        self._create(machine, fact, f"- {fact}")

    def append(self, machine):
        path, fact = self._pick(machine), self._fact()
        machine.append(path.name, f"- {fact}\n")
        self._record_place(path, fact)

    def add_section(self, machine):
        path, fact = self._pick(machine), self._fact()
        self.blocks[fact] = (
            f"## Part {self.serial}\n\n### Fix\n\n```sh\n# restart\nrun {fact}\n# wait\nsleep 1\n```\n"
        )
        machine.append(path.name, f"\n{self.blocks[fact]}")
        self._record_place(path, fact)

    def add_task(self, machine):
        path = self._pick(machine)
        heading = self.random.choice(["## Backend", "## Frontend"])
        if f"{heading}\n" in path.read_text():
            path.write_text(path.read_text().replace(f"{heading}\n", f"{heading}\n{TASK}\n", 1))
            self.tasks.add((lineage_of(path.name), heading))

    def tick(self, machine):
        path = self._pick(machine)
        path.write_text(path.read_text().replace("[ ]", "[x]", 1))

    def rewrite(self, machine):
        path = self._pick(machine)
        old, new = self.random.choice(sorted(facts_in(path.read_text()))), self._fact()
        self.must_survive.discard(old)
        path.write_text(re.sub(rf"{old}\b", new, path.read_text()))
        self._record_place(path, new)

    def reword_line(self, machine):
        link = re.escape(f"({self._pick(machine).name})")

        def reworded(found):
            self.must_survive -= facts_in(found[0])
            return f"{found[1]} — {self._fact()}"

        self._edit_indexes(machine, lambda source: re.sub(rf"({link}).*", reworded, source))

    def rename(self, machine):
        path = self._pick(machine)
        self.serial += 1
        new = path.rename(path.with_name(f"{lineage_of(path.name)}-r{self.serial}.md"))
        self._edit_indexes(machine, lambda source: source.replace(f"({path.name})", f"({new.name})"))

    def delete(self, machine):
        path = self._pick(machine)
        lineage = lineage_of(path.name)
        self.must_survive -= facts_in(path.read_text())
        self.tasks = {task for task in self.tasks if task[0] != lineage}
        if len(list(machine.store.glob(f"{lineage}[.-]*"))) == 1:
            self.deleted.add(lineage)

        def without_line(source):
            shorter = index.without(source, {path.name})
            self.must_survive -= facts_in(source) - facts_in(shorter)
            return shorter

        self._edit_indexes(machine, without_line)
        path.unlink()

    def tidy(self, machine):
        machine.acc("tidy", "--apply")

    def network(self, machine):
        link = machine.home / "link.git"
        link.unlink() if link.is_symlink() else link.symlink_to(self.remote)

    def sync(self, machine):
        outcome = machine.sync()
        assert outcome.status in ("synced", "offline"), outcome

    def killed_sync(self, machine):
        self.done["kills that landed"] += killed_sync(machine, self.random.randrange(90))

    def _counting(self, owner, name, what, counts=bool):
        real = getattr(owner, name)

        def call(*args, **options):
            result = real(*args, **options)
            self.done[what] += counts(result)
            return result

        return mock.patch.object(owner, name, call)

    def run(self, operations):
        """The faults found, by kind."""
        with (
            self._counting(three_way, "merge_lines", "merges", lambda _: 1),
            self._counting(verifier, "body_faults", "checks that stepped in"),
            self._counting(verifier, "head_faults", "checks that stepped in"),
            self._counting(tree_check, "files_not_kept", "checks that stepped in"),
        ):
            for name in self.random.choices(list(ODDS), list(ODDS.values()), k=operations):
                getattr(self, name)(self.random.choice(self.machines))
                self.done[name] += 1
            for machine in self.machines:
                if not (machine.home / "link.git").is_symlink():
                    self.network(machine)
            if self.done["kills that landed"]:
                converge(*self.machines)
                self.mend_indexes(self.machines[0])
            return self._faults(converge(*self.machines))

    def mend_indexes(self, machine):
        """A note that is renamed or deleted after a killed sync may leave its index line behind."""
        before = snapshot(machine.store)
        machine.acc("check", "--fix", check=False)
        after = snapshot(machine.store)
        assert all(index.has_index_name(path) for path, _ in before.items() ^ after.items())
        self.done["runs whose indexes were mended"] += before != after
        for path in before:  # with such a line goes what it said of its note
            self.must_survive -= facts_in(before[path].decode()) - facts_in(after[path].decode())

    def _faults(self, final):
        indexes = {path: source for path, source in final.items() if index.has_index_name(path)}
        notes = {path: source for path, source in final.items() if re.match(r"n\d", path)}
        entries = (entry for source in indexes.values() for entry in index.entries(source.split("\n")))
        listed = Counter(entry.target for entry in entries)
        undisputed = {lineage for lineage in self.deleted if len(self.touched_by[lineage]) == 1}
        placed = {
            (lineage_of(path), heading, each)
            for path, source in notes.items()
            for heading, each in sections_of(source)
        }
        in_place = {
            fact
            for lineage, heading, each in placed
            for fact in facts_in(each)
            if self.written_in.get(fact) == (lineage, heading)
        }
        tasks = {(lineage, heading) for lineage, heading, each in placed if "write tests" in each}
        everything = "\n".join(final.values())
        present = self.must_survive & facts_in(everything)
        found = {
            "lost facts": self.must_survive - present,
            "facts in the wrong note or section": (present & self.written_in.keys()) - in_place,
            "blocks broken up": {
                fact for fact in present & self.blocks.keys() if self.blocks[fact] not in everything
            },
            "lost tasks": self.tasks - tasks,
            "deleted notes that came back": {path for path in notes if lineage_of(path) in undisputed},
            "files with git markers": {
                path for path, source in final.items() if conflicts.marker_line(source)
            },
            "files that nobody wrote": final.keys() - notes.keys() - indexes.keys(),
            "files without an index line": final.keys() - listed.keys() - {"MEMORY.md"},
            "dead index lines": listed.keys() - final.keys(),
            "doubled index lines": {target for target, count in listed.items() if count > 1},
        }
        return {kind: sorted(items) for kind, items in found.items() if items}
