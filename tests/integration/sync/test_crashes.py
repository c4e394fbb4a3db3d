"""Concurrency, crashes, and what older scripts leave behind."""

import errno
import itertools
import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from acc_hooks.system import files
from tests.support.machine import COMMANDS, converge, line, note, snapshot, write
from tests.support.simulation import killed_sync


def backdate(folder, seconds=7200):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - seconds,) * 2, follow_symlinks=False)


def test_nine_stops_at_once(pair):
    a, b = pair
    a.install()

    def stop(number):
        a.write(f"fact{number}.md", note(f"fact{number}"))
        a.hook("Stop", session=f"s{number}")

    with ThreadPoolExecutor(9) as pool:
        list(pool.map(stop, range(9)))
    a.settle()
    assert len(b.sync().pulled) == 9


def test_waiting_workers_coalesce(pair):
    from acc_hooks.system import locks

    a, _ = pair
    with locks.locked(str(a.store / ".git/acc/queue-lock"), 1, "queued"):
        assert a.sync(coalesce=True).status == "coalesced"


def test_five_machines_push_at_once(pair, machines, remote):
    everyone = [*pair, *(machines(f"m{number}").adopt(remote) for number in range(3))]
    for machine in everyone:
        machine.learn(f"from-{machine.name}")
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda machine: machine.run(COMMANDS / "acc-sync", "--strict"), everyone))
    assert everyone[0].git("show", "main:MEMORY.md", cwd=remote).count("- [from-") == 5
    assert converge(*everyone)["MEMORY.md"].count("- [from-") == 5


def test_a_steady_writer_loses_nothing_and_a_reader_sees_only_whole_files(pair):
    a, b = pair
    done, written, glimpses = threading.Event(), [], []

    def append():
        for number in itertools.takewhile(lambda _: not done.wait(0.002), itertools.count()):
            b.append("MEMORY.md", line(f"w{number}"))
            written.append(number)

    def read():
        while not done.wait(0.001):
            source = b.read() if (b.store / "MEMORY.md").exists() else "missing"
            glimpses.append(source.startswith("# Memory") and "(three.md)" in source and "<<<<" not in source)

    with ThreadPoolExecutor() as pool:
        running = [pool.submit(append), pool.submit(read)]
        try:
            for number in range(6):
                a.edit("MEMORY.md", line("one"), line("one") + line(f"a{number}"))
                a.sync()
                b.run(COMMANDS / "acc-sync")
        finally:
            done.set()
        assert [job.exception() for job in running] == [None, None]
    final = converge(b, a)["MEMORY.md"]
    assert written
    assert [number for number in written if final.count(f"(w{number}.md)") != 1] == []
    assert set(glimpses) == {True}
    assert final.count("](a") == 6


def test_a_write_through_a_descriptor_opened_before_the_sync_is_kept(pair):
    a, b = pair
    a.edit("one.md", "First part", "FIRST part")
    a.sync()
    with open(b.store / "one.md", "a") as early:
        b.sync()
        early.write("Written late.\n")
    final = converge(b, a)["one.md"]
    assert "FIRST part" in final
    assert "Written late." in final


@pytest.mark.parametrize("with_session", [True, False])
def test_lines_that_an_agent_never_saw_come_back_and_its_own_removals_stand(pair, with_session):
    a, b = pair
    if with_session:
        b.install().start()
        b.settle()
    old_copy = b.read()
    a.learn("arrived")
    converge(a, b)
    b.write("mine.md", note("mine"))
    b.write("MEMORY.md", old_copy.replace(line("two"), "") + line("mine"))
    final = converge(b, a)["MEMORY.md"]
    assert [f"({name}.md)" in final for name in ("arrived", "mine", "two")] == [True, True, False]


def test_a_kill_at_every_step_loses_nothing(pair, remote, tmp_path):
    a, b = pair
    a.learn("from-a")
    a.edit("one.md", "First part", "FIRST part")
    (a.store / "three.md").unlink()
    a.edit("MEMORY.md", line("three"), "")
    a.sync()
    b.learn("from-b")
    b.edit("one.md", "Last part", "LAST part")
    for folder in (b.home, remote):
        shutil.copytree(folder, tmp_path / "saved" / folder.name)
    results = []
    for step in itertools.count():
        was_killed = killed_sync(b, step)
        assert b.sync().ok, step
        assert not b.git("status", "--porcelain"), step
        assert b.git("rev-parse", "HEAD") == b.git("rev-parse", "main", cwd=remote)
        results.append(snapshot(b.store))
        if not was_killed:
            break
        for folder in (b.home, remote):
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "saved" / folder.name, folder)
    assert results[-1].keys() == {"MEMORY.md", "one.md", "two.md", "from-a.md", "from-b.md"}
    assert len(results) > 30
    assert [step for step, result in enumerate(results) if result != results[-1]] == []


def test_an_old_index_lock_is_cleared_and_a_fresh_one_waited_for(pair):
    a, _ = pair
    lock = write(a.store / ".git/index.lock", "")
    os.utime(lock, (time.time() - 3600,) * 2)
    a.learn("first")
    assert a.sync().pushed == 1
    write(lock, "")
    a.learn("second")
    was_still_there = []
    threading.Timer(0.7, lambda: (was_still_there.append(lock.exists()), lock.unlink())).start()
    assert a.sync().pushed == 1
    assert was_still_there == [True]


@pytest.mark.parametrize("left", ["rebase", "merge", "stash"])
def test_an_unfinished_operation_is_reported_and_later_healed(pair, left):
    a, b = pair
    a.edit("one.md", "Middle of one.", "Wording by ALPHA.")
    a.sync()
    b.edit("one.md", "Middle of one.", "Wording by BETA.")
    if left != "stash":
        b.git("commit", "-am", "old script")
        b.learn("second-commit")
        b.git("add", "-A")
        b.git("commit", "-m", "old script again")
    b.git("pull", "--no-rebase" if left == "merge" else "--rebase", "--autostash", check=False)
    b.write("since.md", note("since"))
    before = snapshot(b.store)
    assert b"<<<<<<<" in before["one.md"]
    assert b.sync().status == "unfinished"
    assert snapshot(b.store) == before
    assert "unfinished" in b.acc("status").stdout

    backdate(b.store)
    b.append("one.md", "Edited since.\n")
    final = converge(b, a)
    assert "Wording by ALPHA." in final["one.md"]
    assert "Wording by BETA." in final["one.md"]
    assert "<<<<<<<" not in b.git("log", "-p")
    assert "since.md" in final
    assert "Edited since." in final["one.md"]
    assert left == "stash" or "second-commit.md" in final


def test_markers_never_sync_unless_quoted_in_a_fence(pair):
    a, b = pair
    markers = f"{'<' * 7} HEAD\nours\n{'=' * 7}\ntheirs\n{'>' * 7} other\n"
    a.write("broken.md", markers)
    a.write("lesson.md", f"A conflict looks like:\n\n```\n{markers}```\n")
    assert [problem["code"] for problem in a.sync().problems] == ["markers"]
    assert b.sync().pulled == ["lesson.md"]


def test_a_detached_head_is_healed(pair):
    a, b = pair
    b.git("checkout", "--detach", "-q")
    b.learn("detached")
    b.git("add", "-A")
    b.git("commit", "-m", "on no branch")
    b.learn("uncommitted")
    assert {"detached.md", "uncommitted.md"} <= converge(b, a).keys()
    assert b.git("branch", "--show-current") == "main"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
@pytest.mark.parametrize("writes_allowed", [0, 2, 4, 6])
def test_a_disk_that_refuses_writes_is_named_and_loses_nothing(pair, code, writes_allowed):
    a, b = pair
    a.learn("from-a")
    a.sync()
    b.learn("from-b")
    real, calls = files.stage, itertools.count()

    def stage(folder, *args, **options):
        if next(calls) >= writes_allowed:
            raise OSError(code, os.strerror(code), folder)
        return real(folder, *args, **options)

    with mock.patch.object(files, "stage", stage):
        assert os.strerror(code) in b.sync().failure
    final = converge(b, a)
    assert all(f"({name})" in final["MEMORY.md"] and name in final for name in ("from-a.md", "from-b.md"))


@pytest.mark.parametrize(
    "garbage", [b"", b"\0\xff", b"[]", b'{"problems": [1], "failures": "x", "arrived": 3}']
)
def test_corrupt_state_costs_nothing(pair, garbage):
    a, b = pair
    a.install().start()
    a.settle()
    for file in [*(a.home / ".local/state").rglob("*"), *(a.home / ".cache").rglob("*")]:
        if file.is_file():
            file.write_bytes(garbage)
    a.learn("after")
    a.hook("Stop")
    a.settle()
    assert "after.md" in b.sync().pulled
    assert a.json("status")["diagnostics"] == []


def test_loose_objects_are_packed_by_the_sync_itself(pair):
    a, _ = pair
    for number in range(7000):
        a.write(f"many/{number}.md", f"{number}\n")
    a.sync()
    assert a.git("count-objects").startswith("0 objects")


@pytest.mark.parametrize("lost", [".git", ".git/index", ".git/refs/remotes/origin/main"])
def test_a_lost_or_truncated_git_file_is_healed(pair, lost):
    a, b = pair
    shutil.rmtree(a.store / lost) if lost == ".git" else a.write(lost, "")
    a.learn("after")
    assert converge(a, b)["MEMORY.md"].count("- [") == 4
    assert a.sync().ok
