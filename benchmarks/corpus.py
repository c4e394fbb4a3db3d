"""Seeded stores of any size, with notes about as long as real ones and words as unevenly common."""

import itertools
import random

from tests.support.machine import line, note, write

_chance = random.Random(0)
WORDS = list(
    dict.fromkeys(
        "".join(_chance.choices([c + v for c in "bdfgklmnprstvz" for v in "aeiou"], k=3))
        for _ in range(20_000)
    )
)
_WEIGHTS = list(itertools.accumulate(1 / (rank + 5) for rank in range(len(WORDS))))


def words(chance, count):
    return " ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=count))


def fill(machine, count):
    """Notes of about 2.7 KB, 50 to a domain. One in ten has `paths`, and each cites a file."""
    chance, rows = random.Random(1), []
    for domain in range(count // 50):
        lines = []
        for number in range(domain * 50, domain * 50 + 50):
            body = (
                "\n\n".join(words(chance, 76) for _ in range(5))
                + f"\n\nSee src/p{number}/code.py and [[n{number // 2}]]."
            )
            tags = {"paths": f"src/p{number}/**"} if number % 10 == 0 else {}
            machine.write(
                f"d{domain}/n{number}.md",
                note(f"n{number}", body, words(chance, 12), modified="2026-01-01", **tags),
            )
            lines.append(line(f"n{number}", words(chance, 8)))
        machine.write(f"d{domain}/MEMORY.md", "".join(lines))
        rows.append(f"| d{domain} | [d{domain}](d{domain}/MEMORY.md) | topic{domain}, `area{domain}/**` |\n")
    machine.write("MEMORY.md", "| Domain | Index | Load when |\n|---|---|---|\n" + "".join(rows))


def fill_plans(folder, count):
    chance = random.Random(2)
    for number in range(1, count + 1):
        head = f"---\nsummary: {words(chance, 8)}\ntype: story\nstatus: todo\nblocked_by: PAY-{number + 1}\n---\n"
        body = f"\n## Description\n\n{words(chance, 150)}\n\n## Acceptance criteria\n\n- [x] one\n- [ ] two\n"
        write(folder / f"pay/PAY-{number}.md", head + body)


def fill_project(root, files):
    """A monorepo with a graph of 25 nodes, and local notes in each of 100 packages."""
    chance, lines = random.Random(3), []
    for number in range(files):
        write(root / f"src/p{number % 100}/m{number // 1000}/f{number}.py", "")
    for number in range(100):
        write(root / f"src/p{number}/AGENTS.md", "A contract.\n")
        write(root / f"src/p{number}/.acc-memory.md", f"## Gotchas\n\n- {words(chance, 60)}\n")
    for number in range(25):
        facts = "".join(f"- {words(chance, 14)}\n" for _ in range(30))
        head = f'---\nnode: p{number}\nscope: "src/p{number}/**"\nupdated: 2026-01\n---\n'
        write(root / f".agents/memory/p{number}.md", f"{head}\n## Facts\n\n{facts}")
        lines.append(f"- [[p{number}]] `src/p{number}/**` — a hook\n")
    write(root / ".agents/memory/MEMORY.md", "# Graph\n\n## Subsystems\n\n" + "".join(lines))
