"""Print each speed figure, as a ratio in one run.

    python benchmarks/speed.py [start|hooks|guards|sync|scaling|writing|bounds]...

With --named, the hooks also have two named stores. Hooks are timed beside the last release, from git's history.
"""

import functools
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from benchmarks import corpus
from tests.support import builds
from tests.support.machine import COMMANDS, Machine, bare_remote, note, write

SIZES = (500, 5000)
RUNS = 21
PLAIN_SYNC = "git add -A && git commit -qm sync && git pull -q --rebase --autostash && git push -q"
# A small launcher, since a child's peak memory starts from that of the process that forked it.
PEAK = "import os,sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
serial = itertools.count()


def seconds(machine, *command, stdin="", cwd=None):
    began = time.perf_counter()
    subprocess.run(
        command,
        input=stdin.encode(),
        cwd=cwd or machine.cwd,
        env=machine.env,
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - began


def megabytes(machine, *command, stdin=""):
    peak = (
        machine.run(sys.executable, "-S", "-c", PEAK, *command, stdin=stdin)
        .stdout.rpartition("}")[2]
        .split()[-1]
    )
    return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def side_by_side(ours, baseline, runs):
    """The medians of alternating runs, so that both meet the same load."""
    return [
        statistics.median(times) for times in zip(*((ours(), baseline()) for _ in range(runs)), strict=True)
    ]


def show(what, ours, baseline, remark=""):
    print(
        f"{what:<52}{ours * 1000:>7.0f} ms /{baseline * 1000:>6.0f} ms = {ours / baseline:4.1f}x  {remark}",
        flush=True,
    )


def stocked(scratch, size, commands=COMMANDS):
    machine = Machine(scratch, f"m{next(serial)}").using(commands)
    machine.remote = bare_remote(machine, machine.home / "remote.git")
    corpus.fill(machine, size)
    machine.git("config", "--global", "user.name", "Test")
    machine.git("config", "--global", "user.email", "test@example.invalid")
    return machine.install("--remote", machine.remote, *["--repos", "*"] * (commands == COMMANDS))


@functools.cache
def released(scratch):
    return builds.release(builds.SECOND_RELEASE, scratch)


def three_machines(scratch):
    """Today's code at 500 and at 5,000 notes, and the last release at 500."""
    return [stocked(scratch, 500), stocked(scratch, 5000), stocked(scratch, 500, released(scratch))]


def time_hook(machines, what, event, fields, *, delivers, before=lambda machine: None):
    """Each machine's hook, and a bare Python, take turns. Every call is a new session's first."""

    def fire(machine):
        line = machine.guard_command() if event == "PreToolUse" else machine.hook_command(event)
        given = {"hook_event_name": event, "session_id": f"s{next(serial)}", "cwd": str(machine.cwd)}
        payload = json.dumps({**given, **(fields(machine) if callable(fields) else fields)})
        before(machine)
        began = time.perf_counter()
        reply = machine.run("/bin/sh", "-c", line, stdin=payload).stdout
        taken = time.perf_counter() - began
        assert bool(reply) == delivers, what
        if event == "Stop":
            machine.settle()
        return taken

    rounds = [[*map(fire, machines), seconds(machines[0], sys.executable, "-c", "pass")] for _ in range(RUNS)]
    small, large, old, python = map(statistics.median, zip(*rounds, strict=True))
    figures = f"{small / python:.1f}x at 500, {large / python:.1f}x at 5,000, released {old / python:.1f}x"
    print(f"{what:<36}{figures} (Python: {python * 1000:.0f} ms)", flush=True)


def start(scratch):
    machine = Machine(scratch, "start")
    timers = (
        lambda: seconds(machine, COMMANDS / "acc", "--version"),
        lambda: seconds(machine, sys.executable, "-c", "pass"),
    )
    show("acc --version", *side_by_side(*timers, 31))


def add_named_stores(machine):
    """One that claims the project and one for a team, with 100 notes each."""
    for name, claim in (("work", ["--repos", "acme/*"]), ("team", [])):
        machine.acc("store", "add", name, *claim)
        chance = random.Random(name)
        for number in range(100):
            source = note(f"n{number}", corpus.words(chance, 380), corpus.words(chance, 12))
            write(machine.home / f".local/share/acc-hooks/stores/{name}/n{number}.md", source)


def hooks(scratch):
    """With all four stores present, in a project of 100,000 files."""
    project = Machine(scratch, "project").project()
    corpus.fill_project(project, 100_000)
    Machine(scratch, "project").git("add", "-A", cwd=project)
    machines = three_machines(scratch)
    for machine in machines:
        machine.cwd = project
        machine.acc("plan", "init")
        corpus.fill_plans(machine.home / "plans", 500)
        if "--named" in sys.argv:
            add_named_stores(machine)
        machine.acc("sync")
        machine.acc("route", "warm")

    def wanted(machine):
        return machine.read("d1/n77.md").splitlines()[2].removeprefix("description: ")

    def call(tool, response="", **arguments):
        return {"tool_calls": [{"tool_name": tool, "tool_input": arguments, "tool_response": response}]}

    def failure(machine):
        return call("Bash", f"Exit code 1\nerror: {wanted(machine)}", command="make all")

    prompt, tools = "UserPromptSubmit", "PostToolBatch"
    cases = {
        "Prompt, silent": (prompt, {"prompt": "please rename this variable and fix the typo"}, False),
        "Prompt that delivers": (prompt, lambda machine: {"prompt": f"look into {wanted(machine)}"}, True),
        "Tool call, silent": (tools, call("Read", file_path=f"{project}/README.md"), False),
        "A pipeline, silent": (tools, call("Bash", command="git log | head"), False),
        "File read that delivers": (tools, call("Read", file_path=f"{project}/src/p10/m0/f10.py"), True),
        "Failed command that delivers": (tools, failure, True),
        "Stop, nothing to do": ("Stop", {}, False),
    }
    for what, (event, fields, delivers) in cases.items():
        time_hook(machines, what, event, fields, delivers=delivers)

    def learn(machine):
        machine.write(f"new{next(serial)}.md", "A new fact.\n")

    time_hook(machines, "Stop, with a new note", "Stop", {}, delivers=False, before=learn)
    for machine, size in zip(machines, SIZES, strict=False):
        command = ("/bin/sh", "-c", machine.hook_command(prompt))
        usual = json.dumps({"cwd": str(project), "prompt": wanted(machine)})
        paste = json.dumps({"cwd": str(project), "prompt": corpus.words(random.Random(4), 150_000)})
        huge = seconds(machine, *command, stdin=paste)
        memory = megabytes(machine, *command, stdin=usual)
        for cache in machine.home.glob(".cache/acc-hooks/catalogs/*.db"):
            cache.unlink()
        cold = seconds(machine, *command, stdin=usual)
        machine.settle()
        print(
            f"{size} notes: a prompt takes {memory:.0f} MB; one of 1 MB {huge:.1f} s; one with no cache {cold:.1f} s"
        )


def guards(scratch):
    machines = three_machines(scratch)

    def bash(command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    def edit(machine):
        return {"tool_name": "Edit", "tool_input": {"file_path": f"{machine.cwd}/src/app.py"}}

    usual = bash("git status && make test > out.log")
    for machine in machines:
        machine.project()
        machine.start()
        machine.settle()
    time_hook(machines, "No guard", "PreToolUse", usual, delivers=False)
    for machine in machines:
        machine.learn("force", guard="block", commands="git push --force")
        for number in range(1, 50):
            trigger = (
                {"paths": f"generated{number}/**"} if number % 5 == 0 else {"commands": f"tool{number} drop"}
            )
            machine.learn(f"guard{number}", guard="block", **trigger)
        machine.acc("route", "warm")
    cases = {
        "a command": usual,
        "an edit": edit,
        "a near miss": bash("git push"),
        "a held call": bash("git push -f"),
    }
    for what, call in cases.items():
        time_hook(machines, f"50 guards, {what}", "PreToolUse", call, delivers="held" in what)


def offline_commits(machine, count):
    for _ in range(count):
        machine.learn(f"n{machine.name}-{next(serial)}")
        machine.run("sh", "-c", "git add -A && git commit -qm offline", cwd=machine.store)


def sync(scratch):
    for size in SIZES:
        ours, plain = stocked(scratch, size), stocked(scratch, size)

        def plain_sync(machine=plain):
            machine.learn(f"new{next(serial)}")
            return seconds(machine, "sh", "-c", PLAIN_SYNC, cwd=machine.store)

        def in_process(machine=ours, learns=True):
            machine.learn(f"new{next(serial)}") if learns else None
            began = time.perf_counter()
            assert machine.sync().pushed
            return time.perf_counter() - began

        def whole(machine=ours):
            machine.learn(f"new{next(serial)}")
            return seconds(machine, COMMANDS / "acc-sync", "--strict")

        show(f"{size} notes: one new note, without Python's start", *side_by_side(in_process, plain_sync, 15))
        ours.learn("for-memory")
        peak = megabytes(ours, COMMANDS / "acc-sync")
        show(
            f"{size} notes: one new note, the whole acc-sync",
            *side_by_side(whole, plain_sync, 15),
            f"{peak:.0f} MB",
        )
        other = Machine(scratch, f"m{next(serial)}").adopt(ours.remote)
        other.env["HOME"] = str(ours.home)  # for its git identity
        offline_commits(other, 200)
        other.git("push", "-q")
        offline_commits(ours, 200)
        show(
            f"{size} notes: 200 offline commits against 200",
            in_process(learns=False),
            statistics.median(plain_sync() for _ in range(9)),
        )
        assert ours.read().count("](nm") == 400


def scaling(scratch):
    small, large = machines = [stocked(scratch, size) for size in SIZES]
    for machine, size in zip(machines, SIZES, strict=True):
        machine.acc("plan", "init")
        corpus.fill_plans(machine.home / "plans", size)
    check = (COMMANDS / "acc", "check", "--store", "personal")
    first = seconds(large, *check)
    show("acc check: 5,000 against 500", first, seconds(small, *check))
    show("acc check of 5,000 unchanged notes, against the first", seconds(large, *check), first)
    timers = [lambda m=m: seconds(m, COMMANDS / "acc", "plan", "list") for m in (large, small)]
    show("acc plan list: 5,000 against 500", *side_by_side(*timers, 3))


def writing(scratch):
    """Each forgets the note that it has just been given, so the catalog is always one change behind."""
    small, large = (stocked(scratch, size) for size in (1000, 10_000))
    chance = random.Random(5)
    times = {"remember": ([], []), "forget": ([], [])}
    for machine in (small, large):
        machine.acc("route", "warm")
    for number in range(9):
        for position, machine in enumerate((large, small)):
            arguments = {"remember": [corpus.words(chance, 30), "--name"], "forget": []}
            for command, words in arguments.items():
                times[command][position].append(
                    seconds(machine, COMMANDS / "acc", command, *words, f"new{number}")
                )
    for command, both in times.items():
        show(f"acc {command}: 10,000 notes against 1,000", *map(statistics.median, both))


def log_of(entries, mark=""):
    """Every entry has the same headings and stock lines. With a `mark`, every 20th is edited."""
    parts = ["# Log\n"]
    for number in range(entries):
        edit = mark if number % 20 == len(mark) else ""
        parts.append(
            f"## Run\n\n### Result\n\nPassed.\nRun {number} took {number % 7} s{edit}.\n\n### Next\n\nNothing.\n"
        )
    return "\n".join(parts)


def index_of(entries, mark=""):
    lines = [
        f"- [n{number}](n{number}.md) — about it{mark if number % 20 == len(mark) else ''}"
        for number in range(entries)
    ]
    return "\n".join(
        ["# Memory", "", *lines, *(f"- [{mark}{n}]({mark}{n}.md)" for n in range(entries // 4) if mark), ""]
    )


def bounds(scratch):
    """Awkward input at ten times its size. Near-linear work takes about ten times as long, or less."""
    from acc_hooks.merge.three_way import merge_text

    def merging(path, text_of, entries):
        began = time.process_time()
        merge_text(path, text_of(entries), text_of(entries, "a"), text_of(entries, "bb"), ("a", "b"))
        return time.process_time() - began

    for what, path, text_of in (
        ("a log with repeated headings", "log.md", log_of),
        ("an index", "MEMORY.md", index_of),
    ):
        show(f"Merging {what}: 5,000 entries against 500", *(merging(path, text_of, n) for n in (5000, 500)))

    machine = stocked(scratch, 50)
    machine.acc("remember", "Never force.", "--commands", "git push --force", "--guard", "block")
    lines = {
        "one quoted word": lambda size: f"git commit -m '{'x' * size}' && git push --force",
        "many words": lambda size: f"git add {'a.py ' * (size // 5)} && git push --force",
        "many commands": lambda size: "git status && " * (size // 14) + "git push --force",
    }
    for what, line_of in lines.items():
        times = []
        for size in (900_000, 90_000):
            began = time.perf_counter()
            assert machine.before("Bash", {"command": line_of(size)})["permissionDecision"] == "deny"
            times.append(time.perf_counter() - began)
        show(f"A guard, and a command line of {what}: 900 KB against 90", *times)

    for unit in ("[", "[a](", "![", "*a ", "`a``", "<a ", "> ", "[[a", "|a", "- "):
        times = []
        for size in (100_000, 10_000):
            machine.write("odd.md", unit * (size // len(unit)))
            times.append(seconds(machine, COMMANDS / "acc", "view", "--no-open"))
        show(f"acc view with a note of `{unit}`: 100 KB against 10", *times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in (start, hooks, guards, sync, scaling, writing, bounds):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(folder))
