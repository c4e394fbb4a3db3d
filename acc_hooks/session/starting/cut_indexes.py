"""Tell the user which indexes do not reach the agent whole."""

from collections.abc import Iterator

from acc_hooks.base.errors import Problem
from acc_hooks.hosts import launcher, wired
from acc_hooks.hosts.base import CAP, Host
from acc_hooks.hosts.registry import HOSTS
from acc_hooks.session.capture import guidance
from acc_hooks.session.starting import briefing
from acc_hooks.stores import indexes
from acc_hooks.stores.checks import note_rules
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync.state import problem
from acc_hooks.system import paths

CUT = "index-cut"


def _past_the_cap(place: ProjectStores) -> Iterator[Problem]:
    for store in place.stores():
        if not store.holds_memories:
            continue
        for finding in note_rules.cut_indexes(indexes.as_first_read(store)):
            message = f"{paths.tilde(store.file(finding.path))} is too long. {finding.message}"
            yield problem(CUT, message, finding.rule.remedy, finding.path)


def _past_the_handlers(place: ProjectStores, host: Host) -> Iterator[Problem]:
    parts = briefing.index_parts(place, briefing.store_loaded_by(host, place, place.folder))
    handlers = len(wired.start_parts(host, host.event_names.start))
    rooms = [CAP] * handlers
    rooms[0] -= host.size(guidance.at_start(place, ""))
    hint = "`acc tidy` moves lines into smaller indexes."
    if handlers < host.start_handlers:
        hint = f"Run `acc install{launcher.host_option(host.name)}`, which adds hooks to carry the rest."
    for file in briefing.Pages(parts, rooms, host.size).cut:
        message = f"{host.title} gets only the newest lines of {paths.tilde(file)} at a session's start."
        yield problem(CUT, message, hint, file)


def problems(place: ProjectStores) -> list[Problem]:
    found = list(_past_the_cap(place))
    for host in HOSTS.values():
        if host.is_wired:
            found += _past_the_handlers(place, host)
    return found
