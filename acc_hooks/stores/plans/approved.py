"""Save a plan that the user has approved in its ticket."""

import re
from functools import partial

from acc_hooks.base import text
from acc_hooks.notes import markdown
from acc_hooks.notes.note import utc
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.plans import keys, write
from acc_hooks.system import locks

_SECTION = "Implementation plan"


def _with_plan(plan: str, source: str) -> str:
    """Add the plan at the end of the ticket's section for it. What is there stays."""
    if plan in source:
        return source
    lines = text.to_lines(source)
    block = [f"### Approved {utc('%Y-%m-%d')}", "", *text.to_lines(plan)]
    own = [part for part in markdown.sections(lines) if re.search(r"(?i)\bplan\b", part.title)]
    if own:
        markdown.insert_block(lines, own[0].last_filled, block)
    else:
        markdown.insert_block(lines, len(lines), [f"## {_SECTION}", "", *block])
    return text.from_lines(lines)


def save(place: ProjectStores, plan: str, prompts_key: str) -> str:
    """Return the ticket's file, or "" if neither a prompt nor the branch has named one. A missing one is made."""
    store = place.need_plans()
    key = prompts_key or next(iter(keys.of_branch(store.root, place.checkout)), "")
    if not key:
        return ""
    with locks.writing(store.root):
        path = write.paths_by_key(store).get(key) or keys.path_of(key)
        place.record_writes(store, [path])
        store.create(path, write.template({"summary": key, "type": "task"}))
        store.edit(path, partial(_with_plan, write.nested(plan, 4)))
    return store.file(path)
