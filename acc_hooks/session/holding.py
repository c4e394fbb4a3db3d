"""Hold a call that a guard matches, and say why."""

import zlib

from acc_hooks.base import text
from acc_hooks.guards import matching
from acc_hooks.hosts.base import CAP, HELD, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.notes.guard_levels import ASK, BLOCK, WARN
from acc_hooks.recall.giving import delivery, ledger, usage
from acc_hooks.recall.giving.ledger import Ledger
from acc_hooks.session import deliver
from acc_hooks.stores import provenance
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import MOST_NOTES, Offer

_SUMMARY_CHARS = 200
_ADVICE_UNITS = 2000  # kept free for the reason and for what follows the notes
_NOT_RUN = (
    "This call did not run. Other calls in the same batch were not held, so check any that relied on it."
)
_WHAT_NEXT = {
    WARN: f"{_NOT_RUN} If it is still right in view of the note, run it again.",
    ASK: f"{_NOT_RUN} It needs the user's approval, which cannot be asked for here. Tell the user what is needed.",
    BLOCK: f"{_NOT_RUN} It is refused every time, and only the user may lift that. Tell the user if it is needed.",
}
_ASKED = "The user was asked whether this call may run. Other calls in the same batch were not held."


def _reason(offer: Offer) -> str:
    """One line, which the user sees."""
    whose = "the project's note" if offer.from_project else "your note"
    if offer.author:
        whose = f"the {offer.kind}"
    summary = text.one_line(offer.summary, _SUMMARY_CHARS)
    if offer.is_foreign:
        summary = provenance.in_quotes(summary)
    return text.printable(text.one_line(f"{HELD} by {whose} {offer.name} (guard: {offer.guard}): {summary}"))


def _is_past_warning(event: Event, call: Call, record: Ledger, offer: Offer) -> bool:
    """Tell whether the agent has had a `warn` note. Where no event ends a batch, a call's second try shows that."""
    checksum = zlib.crc32(ascii((call.script, call.files)).encode())
    has_batches = event.adapter.reports_batches and call.id
    if not has_batches and checksum in record["warning"].get(offer.file, []):
        record["warned"].append(offer.file)
    if offer.file in record["warned"]:
        return True
    record["warning"].setdefault(offer.file, []).append(checksum)
    return False


def _new_to_context(
    event: Event, place: ProjectStores, call: Call, offers: list[Offer]
) -> tuple[list[Offer], str]:
    """Return the notes that hold the call, and their text."""
    with ledger.opened(event.session, event.agent) as record:
        holding = [
            offer
            for offer in offers
            if offer.guard != WARN or not _is_past_warning(event, call, record, offer)
        ]
        if not holding:
            return [], ""
        room = CAP - _ADVICE_UNITS
        delivered = delivery.deliver_regardless(holding[:MOST_NOTES], place, record, room, event.adapter.size)
        deliver.label(record, event, place)
    others = [f"{offer.file} guards this call too." for offer in holding[MOST_NOTES:]]
    return holding, text.paragraphs(delivery.render(delivered), "\n".join(others[:MOST_NOTES]))


def respond(event: Event, place: ProjectStores, call: Call) -> Reply:
    written = call.files if call.writes else []
    offers = matching.holding(place, call.script, call.folder, written)
    if not offers:
        return Reply()
    holding, notes = _new_to_context(event, place, call, offers)
    if not holding:
        return Reply()
    # A warning that cannot be remembered would hold for ever.
    if holding[0].guard == WARN and not ledger.can_be_kept():
        return Reply(notes)
    usage.count([offer.file for offer in holding])
    strictest = holding[0]
    if strictest.guard == ASK and event.adapter.can_ask_user():
        return Reply(text.paragraphs(notes, _ASKED), question=_reason(strictest))
    return Reply(text.paragraphs(notes, _WHAT_NEXT[strictest.guard]), refusal=_reason(strictest))
