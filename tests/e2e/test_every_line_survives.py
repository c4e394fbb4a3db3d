"""Whatever our commands and hooks do, in whatever order, each line is on disk or `acc restore` brings it back.

For a long run: `scripts/test tests/e2e/test_every_line_survives.py --hypothesis-profile long`.
"""

import json
import re
import shutil
import tempfile
from pathlib import Path

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from acc_hooks.system import paths
from tests.support.machine import Machine, bare_remote, note, snapshot, write

MACHINES = st.sampled_from([0, 0, 1])


NAMES = st.sampled_from(["findings", "Findings", "local-db", "ports", "search-index"])


FOLDERS = st.sampled_from(["", "shop/", "ops/"])


FACT = r"fact\d+x"


class Notes(RuleBasedStateMachine):
    @initialize()
    def two_machines(self):
        self.folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.machines = [Machine(self.folder, name) for name in ("alpha", "beta")]
        self.facts = set()
        remote = bare_remote(self.machines[0], self.folder / "remote.git")
        for machine in self.machines:
            self.acc(machine, "install", "--store", machine.store, "--remote", remote, "--repos", "*")
            machine.project()
            machine.write(".gitignore", "local-*.md\n")

    def acc(self, machine, *words):
        done = machine.acc(*words, check=False)
        assert "bug in acc-hooks" not in done.stderr, done.stderr
        return done

    def fact(self):
        self.facts.add(new := f"fact{len(self.facts)}x")
        return new

    def command(self, machine, *words):
        """The text of a command that refuses was never written."""
        if self.acc(machine, *words).returncode:
            refused = re.findall(FACT, " ".join(words))
            self.facts = {f"refused {fact}" if fact in refused else fact for fact in self.facts}

    def existing(self, number, pick):
        machine = self.machines[number]
        found = sorted(
            path for path in snapshot(machine.store) if path.endswith(".md") and "MEMORY" not in path
        )
        return machine, found[pick % len(found)] if found else "nothing.md"

    @rule(number=MACHINES, name=NAMES, folder=FOLDERS)
    def save(self, number, name, folder):
        words = (f"Know {self.fact()}.", "--name", name, "--domain", folder.strip("/"), "--force")
        self.command(self.machines[number], "remember", *words)

    @rule(number=MACHINES, name=NAMES, agent=st.sampled_from(["", "a1", "a2"]), is_plain=st.booleans())
    def file(self, number, name, agent, is_plain):
        """An agent writes a note and its line, as its host tells it to."""
        machine = self.machines[number]
        file = machine.store / f"{name}.md"
        if file.exists():
            return
        body = f"The same opening, word for word, and then {self.fact()}."
        content = (
            f"{body}\n\n## Related\n\n- [ports](ports.md) — {self.fact()}\n" if is_plain else note(name, body)
        )
        write(file, content)
        machine.append("MEMORY.md", f"- [{name}]({name}.md) — {self.fact()}\n")
        machine.tool("Write", {"file_path": str(file), "content": content}, agent_id=agent)
        machine.tool("Edit", {"file_path": str(machine.store / "MEMORY.md")}, agent_id=agent)

    @rule(number=MACHINES, pick=st.integers(0, 9))
    def append(self, number, pick):
        machine, path = self.existing(number, pick)
        machine.append(path, f"{self.fact()}\n")

    @rule(number=MACHINES, pick=st.integers(0, 9), option=st.sampled_from(["--text", "--description"]))
    def edit(self, number, pick, option):
        machine, path = self.existing(number, pick)
        self.command(machine, "edit", path, option, f"Now {self.fact()}.")

    @rule(number=MACHINES, pick=st.integers(0, 9), folder=FOLDERS)
    def move(self, number, pick, folder):
        machine, path = self.existing(number, pick)
        self.acc(machine, "edit", path, "--domain", folder.strip("/"))

    @rule(number=MACHINES, pick=st.integers(0, 9))
    def forget(self, number, pick):
        machine, path = self.existing(number, pick)
        before = snapshot(machine.store).get(path)
        if "brings it back" in self.acc(machine, "forget", path).stdout and pick % 2:
            self.acc(machine, "restore", machine.store / path)
            assert snapshot(machine.store)[path] == before

    @rule(number=MACHINES, name=NAMES, folder=FOLDERS)
    def restore(self, number, name, folder):
        self.acc(self.machines[number], "restore", self.machines[number].store / f"{folder}{name}.md")

    @rule(number=MACHINES, words=st.sampled_from(["check --fix", "tidy --apply"]))
    def upkeep(self, number, words):
        self.acc(self.machines[number], *words.split())

    @rule(number=MACHINES, name=NAMES)
    def import_folder(self, number, name):
        folder = self.folder / f"old{len(self.facts)}" / "shop"
        write(folder / f"{name}.md", note(name, self.fact()))
        write(folder / "MEMORY.md", f"- [{name}]({name}.md) — {self.fact()}\n")
        assert not self.acc(self.machines[number], "import", folder).returncode

    @rule(number=MACHINES, name=NAMES)
    def inbox(self, number, name):
        machine = self.machines[number]
        folder = machine.cwd / f".acc-inbox-{paths.key('s1')[-16:]}"
        write(folder / f"{name}.md", note(name, self.fact(), odd_key=self.fact()))
        write(
            folder / "MEMORY.md",
            f"- [{name}]({name}.md) — {self.fact()}\n- {self.fact()}, see [it](docs/it.md)\n",
        )
        machine.hook("Stop")
        machine.settle()

    @rule(number=MACHINES)
    def sync(self, number):
        assert not self.machines[number].sync().failure

    def restorable(self, machine):
        """The text of each version that `acc log` lists, as `acc restore` brings it back."""
        named = machine.git("log", "--all", "--format=", "--name-only").split()
        copied = [file.read_text() for file in machine.home.glob(".local/share/acc-hooks/copies/*/path")]
        for file in dict.fromkeys([*copied, *(str(machine.store / path) for path in named)]):
            logged = json.loads(self.acc(machine, "log", file, "-n", 500, "--json").stdout)
            for event in (logged["result"] or {}).get("events", []):
                if not self.acc(machine, "restore", file, "--from", event["revision"]).returncode:
                    yield Path(file).read_text()

    def teardown(self):
        if not hasattr(self, "folder"):
            return
        on_disk = [
            data
            for each in self.machines
            for top in (each.store, each.cwd)
            for data in snapshot(top).values()
        ]
        on_disk += [file.read_bytes() for file in self.folder.glob("old*/*/*")]
        missing = {fact for fact in self.facts if " " not in fact} - set(
            re.findall(FACT, b" ".join(on_disk).decode())
        )
        for machine in self.machines:
            for source in self.restorable(machine) if missing else []:
                missing -= set(re.findall(FACT, source))
                if not missing:
                    break
            assert "bug in acc-hooks" not in machine.log, machine.log
        assert not missing
        shutil.rmtree(self.folder)


def test_every_line_ever_written_is_on_disk_or_can_be_restored():
    is_long = not hypothesis.settings().derandomize
    run_state_machine_as_test(
        Notes,
        settings=hypothesis.settings(
            max_examples=60 if is_long else 4,
            stateful_step_count=40 if is_long else 25,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        ),
    )
