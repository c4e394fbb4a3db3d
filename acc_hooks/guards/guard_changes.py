"""How a store's guards differ from those that the user was last told of."""

import os

from acc_hooks.base import english, text
from acc_hooks.guards import guard_list
from acc_hooks.guards.guard_list import Guard
from acc_hooks.notes.guard_levels import LEVELS
from acc_hooks.system import paths, records

_MOST_LINES = 5
_LINE_CHARS = 300


def _triggers(guard: Guard) -> list[str]:
    return [f"`{label}`" for label in (*guard["commands"], *guard["paths"])]


def _described(guard: Guard) -> str:
    described = f"{guard['level']} on {english.abbreviated_list(_triggers(guard))}"
    if guard["repos"]:
        described += f" in {english.abbreviated_list(guard['repos'].split())}"
    return described


def _is_weaker(new: Guard, old: Guard) -> bool:
    is_milder = LEVELS.index(new["level"]) < LEVELS.index(old["level"])
    lost_a_trigger = not set(_triggers(new)).issuperset(_triggers(old))
    old_repos = set(old["repos"].split())
    lost_a_repo = bool(new["repos"]) and not (old_repos and old_repos.issubset(new["repos"].split()))
    return is_milder or lost_a_trigger or lost_a_repo


def _change(name: str, old: Guard | None, new: Guard | None) -> str:
    if old and new:
        verb = "weakened" if _is_weaker(new, old) else "extended"
        return f"Guard {verb}, in {name}: now {_described(new)}; it was {_described(old)}."
    if old:
        return f"Guard removed, in {name}: it was {_described(old)}."
    assert new
    return f"Guard added, in {name}: {_described(new)}."


def _lines(root: str, told: dict[str, Guard], now: dict[str, Guard]) -> list[str]:
    changed = [path for path in sorted({*told, *now}) if told.get(path) != now.get(path)]
    came = {os.path.basename(path): path for path in changed if path not in told}
    for path in [path for path in changed if path not in now]:
        new_path = came.get(os.path.basename(path), "")
        if now.get(new_path) == told[path]:  # the note has only moved
            changed = [other for other in changed if other not in (path, new_path)]
    changed.sort(key=lambda path: path not in told)  # what was weakened or removed matters most
    lines = []
    for path in changed[:_MOST_LINES]:
        line = _change(paths.tilde(os.path.join(root, path)), told.get(path), now.get(path))
        lines.append(text.printable(text.one_line(line, _LINE_CHARS)))
    if len(changed) > _MOST_LINES:
        lines.append(
            f"{english.plural(len(changed) - _MOST_LINES, 'more guard')} changed. `acc list` marks them."
        )
    return lines


def _told_file(root: str) -> str:
    return paths.state("guards-told", paths.store_key(root))


def untold(root: str) -> list[str]:
    """A line for each change. They then count as told."""
    now = guard_list.load(root)
    if not now["fingerprint"] or records.load(_told_file(root), guards={})["guards"] == now["guards"]:
        return []
    with records.Shared(_told_file(root), guards={}) as record:
        told = record["guards"]
        record["guards"] = now["guards"]
    return _lines(root, told, now["guards"])


def count_as_told(root: str, changed: list[str]) -> None:
    """Record guards that the user has just changed in person, so that they are not announced."""
    now = guard_list.load(root)["guards"]
    with records.Shared(_told_file(root), guards={}) as record:
        for path in changed:
            record["guards"].pop(path, None)
            if path in now:
                record["guards"][path] = now[path]
