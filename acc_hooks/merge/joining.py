"""Two indexes that were begun apart each have a title and a router table. Their merge should have one of each."""

from acc_hooks.merge import verifier
from acc_hooks.merge.conflicts import Machines
from acc_hooks.merge.lines import merge_lines
from acc_hooks.notes.indexes import index

_OUR_TITLE = "# Memory"


def _with_one_title(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    """Drop the title that we wrote, where both sides have one. An owner's title always stays."""
    if first[:1] == second[:1] or not first or not second:
        return first, second
    if first[0] == _OUR_TITLE:
        return _retitled(first, second), second
    if second[0] == _OUR_TITLE:
        return first, _retitled(second, first)
    return first, second


def _retitled(ours: list[str], owners: list[str]) -> list[str]:
    if owners[0].startswith("# "):
        return [owners[0], *ours[1:]]
    return ours[2:] if ours[1:2] == [""] else ours[1:]


def _router_table(lines: list[str]) -> slice | None:
    if index.ROUTER_HEADER[0] not in lines:
        return None
    start = end = lines.index(index.ROUTER_HEADER[0])
    while end < len(lines) and lines[end].startswith("|"):
        end += 1
    return slice(start, end)


def _with_one_table(first: list[str], second: list[str], machines: Machines) -> tuple[list[str], list[str]]:
    one, two = _router_table(first), _router_table(second)
    if not one or not two:
        return first, second
    rows = merge_lines(None, first[one], second[two], machines, is_index=True)
    if verifier.body_faults(None, first[one], second[two], rows, is_index=True):
        return first, second
    after = second[two.stop :]
    if after[:1] == [""]:
        after = after[1:]
    return [*first[: one.start], *rows, *first[one.stop :]], [*second[: two.start], *after]


def aligned(first: list[str], second: list[str], machines: Machines) -> tuple[list[str], list[str]]:
    """The same lines, ready to be merged."""
    return _with_one_table(*_with_one_title(first, second), machines)


def spaced(lines: list[str]) -> list[str]:
    """Put a blank line between a table and a list that the merge has put right under it."""
    found: list[str] = []
    for line in lines:
        if found and found[-1].startswith("|") and line.startswith("- "):
            found.append("")
        found.append(line)
    return found
