"""What a turn has shown so far: the terms of its prompt, and the files that were touched since."""

import os
from contextlib import suppress
from typing import TypedDict

from acc_hooks.system import files, paths, records

_MOST_FILES = 16


class Turn(TypedDict):
    terms: list[str]
    ends: list[list[str]]  # the terms of the prompt's first and last lines, where a paste has its request
    files: list[str]


def blank() -> Turn:
    return {"terms": [], "ends": [], "files": []}


def of_prompt(prompt: str) -> Turn:
    from acc_hooks.notes.words.terms import terms

    lines = prompt.strip().split("\n")
    return {"terms": terms(prompt), "ends": [terms(lines[0]), terms(lines[-1])], "files": []}


def _folder(session: str) -> str:
    return paths.state("turns", paths.key(session))


def _file(session: str, agent: str) -> str:
    return os.path.join(_folder(session), paths.key(f"agent {agent}"))


def begin(session: str, agent: str, turn: Turn, known: set[str]) -> None:
    """Keep a prompt's terms until the turn ends: those that are `known` from some note, and numbers for the others."""
    numbers: dict[str, str] = {}

    def blanked(terms: list[str]) -> list[str]:
        return [term if term in known else numbers.setdefault(term, f"?{len(numbers)}") for term in terms]

    with records.Shared(_file(session, agent), **blank()) as record:
        record.update(turn, terms=blanked(turn["terms"]), ends=list(map(blanked, turn["ends"])))


def with_files(session: str, agent: str, touched: list[str]) -> Turn:
    """Add the touched files to the record, and return the turn as it was before."""
    if not touched:
        return blank()
    with records.Shared(_file(session, agent), **blank()) as record:
        before: Turn = record.copy()
        record["files"] = list(dict.fromkeys(record["files"] + touched))[-_MOST_FILES:]
    return before


def end(session: str) -> None:
    with suppress(OSError):
        for name in files.names_in(_folder(session)):
            files.remove(os.path.join(_folder(session), name))
        os.rmdir(_folder(session))
