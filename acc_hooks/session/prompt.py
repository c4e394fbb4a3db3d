"""The user has sent a prompt."""

from acc_hooks.base import text
from acc_hooks.hosts.base import CAP, Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall import routing
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.finding import turn
from acc_hooks.recall.giving import ledger
from acc_hooks.session import deliver, notices, rewinds
from acc_hooks.session.capture import asked
from acc_hooks.stores.locate import ProjectStores


def _note_ticket(event: Event, plans_root: str, known: str) -> None:
    """Record the ticket that a prompt names, for a plan that may follow. It lasts for as long as the planning does."""
    from acc_hooks.stores.plans import keys

    key, *_ = [*keys.in_text(plans_root, event.prompt), known if event.is_planning else ""]
    if key != known:
        with ledger.opened(event.session) as record:
            record["ticket"] = key


def respond(event: Event, place: ProjectStores) -> Reply:
    if not event.prompt:
        return Reply()
    ledger.count_warnings_as_read(event.session, event.agent)
    rewinds.notice(event)
    work = routing.Work(event.prompt)
    deliver.note_projects(event, place, routing.mentioned_files(place, event.prompt))
    known = ledger.read(event.session, event.agent)
    work.known_projects = known["projects"]
    work.gists = known["gists"]
    offers = routing.route(place, work, catalog.hook_deadline())
    turn.begin(event.session, event.agent, work.turn, work.known_terms)
    if place.settings["recall.ask_model"] and not event.agent:
        from acc_hooks.session import picks

        picks.start(event, place, work)
        offers = picks.take(event, place) + offers
    if place.plans and ("-" in event.prompt or known["ticket"]):
        _note_ticket(event, place.plans.root, known["ticket"])
    attached = [file for file in routing.mentioned_files(place, event.prompt) if file.endswith(".md")]
    deliver.mark_read(event, place, attached)
    nudge = "" if event.agent else asked.at_prompt(event, place, offers)
    reply = deliver.reply_with(event, place, offers, CAP - event.adapter.size(f"\n\n{nudge}"))
    if event.can_inject:
        reply.context = text.paragraphs(reply.context, text.printable(nudge))
    reply.message = notices.added_to(reply.message, event, place)
    return reply
