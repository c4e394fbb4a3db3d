"""Move the notes that an agent has just written to where they belong, and tell it."""

from __future__ import annotations

import os

from acc_hooks.base import log, paths
from acc_hooks.base.errors import AccError
from acc_hooks.hosts.events import Event
from acc_hooks.stores import origins
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync.origin import filing


def _remark(filed: filing.Filed, place: ProjectStores) -> str:
    if not filed.is_note:
        return f"acc-hooks: What was added to {filed.source} is now in {filed.file}. Nothing more is needed."
    why = "is about this project"
    if filed.store.root != place.personal_root:
        why = f'belongs to the store "{filed.store.name}"'
    return f"acc-hooks: {filed.source} {why}, so it is now {filed.file}, with its index line. Nothing more is needed."


def _of_held(place: ProjectStores, written: list[str]) -> list[str]:
    remarks = []
    for store in filter(lambda store: store.writer, place.synced):
        held = origins.load(store.root)["files"]
        for file in written:
            if paths.relative(file, store.root) in held and os.path.exists(file):
                remarks.append(
                    f"acc-hooks: {file} is not synced until the user decides, since this session has worked in a "
                    "project that another store claims. A new note is the way to save what was learned there."
                )
    return remarks


def move(event: Event, place: ProjectStores, written: list[str]) -> tuple[list[str], list[str]]:
    """Returns the remarks, and the written files as they are now called."""
    in_personal = [paths.relative(file, place.personal_root) for file in written]
    work = filing.Filing(place, event.session)
    try:
        work.run(
            [path for path in in_personal if path and os.path.isfile(os.path.join(place.personal_root, path))]
        )
    except (AccError, OSError) as error:  # the note stays where it is, and a claimed one is held
        log.failure("filing", error)
    new_names = {os.path.realpath(item.source): item.file for item in work.filed if item.is_note}
    written = [new_names.get(os.path.realpath(file), file) for file in written]
    remarks = list(dict.fromkeys(_remark(item, place) for item in work.filed if item.store.applies_here))
    return remarks + _of_held(place, written), written
