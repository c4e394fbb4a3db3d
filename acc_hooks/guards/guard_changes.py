"""How a store's guards differ from those that the user was last told of."""

import os

from acc_hooks.base import english, text
from acc_hooks.guards import guard_list
from acc_hooks.guards.guard import Guard
from acc_hooks.notes.guard_levels import LEVELS
from acc_hooks.stores.base import Store
from acc_hooks.system import paths, records

_MOST_LINES = 5
_LINE_CHARS = 300


def _triggers(guard: Guard) -> list[str]:
    return [f"`{label}`" for label in (*guard["commands"], *guard["paths"])]


def _exceptions(guard: Guard) -> list[str]:
    return [f"`{label}`" for label in (*guard.get("exempt_commands", []), *guard.get("exempt_paths", []))]


def _is_same(old: Guard | None, new: Guard | None) -> bool:
    return (old and (_described(old), _triggers(old))) == (new and (_described(new), _triggers(new)))


def _described(guard: Guard) -> str:
    described = f"{guard['level']} on {english.abbreviated_list(_triggers(guard))}"
    if _exceptions(guard):
        described += f" except {english.abbreviated_list(_exceptions(guard))}"
    if guard["repos"]:
        described += f" in {english.abbreviated_list(guard['repos'].split())}"
    return described


def _is_weaker(new: Guard, old: Guard) -> bool:
    from acc_hooks.notes.guard import loses_a_repo

    is_milder = LEVELS.index(new["level"]) < LEVELS.index(old["level"])
    lost_a_trigger = not set(_triggers(new)).issuperset(_triggers(old))
    lost_a_repo = loses_a_repo(old["repos"].split(), new["repos"].split())
    return (
        is_milder or lost_a_trigger or lost_a_repo or not set(_exceptions(old)).issuperset(_exceptions(new))
    )


def _change(name: str, old: Guard | None, new: Guard | None) -> str:
    if old and new:
        verb = "weakened" if _is_weaker(new, old) else "extended"
        return f"Guard {verb}, in {name}: now {_described(new)}; it was {_described(old)}."
    if old:
        return f"Guard removed, in {name}: it was {_described(old)}."
    assert new
    return f"Guard added, in {name}: {_described(new)}."


def _lines(root: str, told: dict[str, Guard], now: dict[str, Guard]) -> list[str]:
    changed = [path for path in sorted({*told, *now}) if not _is_same(told.get(path), now.get(path))]
    came = {os.path.basename(path): path for path in changed if path not in told}
    for path in [path for path in changed if path not in now]:
        new_path = came.get(os.path.basename(path), "")
        if _is_same(told[path], now.get(new_path)):  # the note has only moved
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


def untold(store: Store) -> list[str]:
    """Return a line for each change. They then count as told."""
    now = guard_list.current(store, is_hasty=True)
    if records.load(_told_file(store.root), guards={})["guards"] == now:
        return []
    shared = records.Shared(_told_file(store.root), guards={})
    with shared as record:
        lines = _lines(store.root, record["guards"], now)
        record["guards"] = now
    if lines and not store.is_trusted:
        lines[-1] += " If a teammate has changed its note, it only warns."
    return [] if shared.has_failed else lines


def count_as_told(store: Store, changed: list[str]) -> None:
    """Record guards that the user has just changed in person, so that they are not announced."""
    now = guard_list.current(store)
    with records.Shared(_told_file(store.root), guards={}) as record:
        for path in changed:
            record["guards"].pop(path, None)
            if path in now:
                record["guards"][path] = now[path]
