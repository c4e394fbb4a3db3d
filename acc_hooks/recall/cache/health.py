"""Whether a store's recall works, and which of its files it has set aside."""

from acc_hooks.base.errors import Problem, describe
from acc_hooks.recall import routing
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync.state import problem
from acc_hooks.system import log, paths

FAILS = "recall"
SET_ASIDE = "set-aside"
_TRIAL = routing.Work("a trial prompt", commands=["make trial"], errors=["error: a trial"])


def problems(place: ProjectStores, store: Store) -> list[Problem]:
    """Asks the store what a hook would, by every kind of trigger."""

    def ask(found: Catalog) -> list[Problem]:
        routing.from_store(found, place, _TRIAL, ["trial/file.py"])
        hint = "The file is untouched. `acc check` says more."
        reported = []
        for path, why in found.set_aside():
            message = f"Recall cannot use all of {paths.tilde(store.file(path))}: {why}."
            reported.append(problem(SET_ASIDE, message, hint, path))
        return reported

    try:
        return catalog.consult(store, ask)
    except Exception as error:
        log.failure("recall", error)
        message = f"Nothing can be recalled from {paths.tilde(store.root)}. {describe(error).message}"
        return [problem(FAILS, message, "The notes are untouched. `acc doctor` shows the log.")]
