"""Open a store's repo, take its lock, and sync it or say what a sync would do."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from acc_hooks.stores import protection
from acc_hooks.sync import repo as repos
from acc_hooks.sync import state, watchdog
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.incoming import blocked
from acc_hooks.sync.outcome import Options, Outcome, as_problem
from acc_hooks.sync.outgoing import changes
from acc_hooks.sync.outgoing.gate import refuse_if_claims_are_unknown
from acc_hooks.sync.pending import unpushed, unsettled
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repair import heal, recovery
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.sources.check import destinations_for
from acc_hooks.sync.steps import Run
from acc_hooks.system import locks, paths
from acc_hooks.user import config
from acc_hooks.user.config import Settings

__all__ = ["Options", "Outcome", "commit_apart", "locked", "planned_changes", "preview", "staying", "sync"]
_LOCK_SECONDS = 90


def _open_repo(root: str, settings: Settings, *, terminal: bool = False) -> Repo:
    """The store's repo, made if there is none, and refused if it belongs to something else."""
    recovery.mend_basics(root)
    try:
        repo = Repo(root, settings, terminal=terminal)
    except Stopped as stopped:
        if stopped.code != "no-repo":
            raise
        with locks.writing(root):
            repos.create(root)
        repo = Repo(root, settings, terminal=terminal)
    repo.refuse_if_foreign()
    return repo


@contextmanager
def locked(repo: Repo, *, coalesce: bool = False) -> Iterator[bool]:
    """Hold the sync lock. With `coalesce`, yields False at once if another run is already queued for it."""
    with ExitStack() as held, ExitStack() as queued:
        try:
            if coalesce:
                queued.enter_context(locks.locked(repo.private_path("queue-lock"), 0, "queued"))
        except locks.Busy:
            yield False
            return
        # A run that others have left their work to must outlast a slow transfer.
        seconds = watchdog.LONGEST_SECONDS if coalesce else _LOCK_SECONDS
        activity = f"syncing {paths.tilde(repo.root)}"
        held.enter_context(locks.locked(repo.private_path("sync-lock"), seconds, activity))
        queued.close()
        yield True


def _performed(stack: ExitStack, root: str, settings: Settings, options: Options) -> Run | None:
    """A run that has yet to be finished, with the lock on the `stack`. None if another run will do the work."""
    run = Run(root, options)
    try:
        repo = _open_repo(root, settings, terminal=options.terminal)
        if not stack.enter_context(locked(repo, coalesce=options.coalesce)):
            return None
        run = Run(root, options)  # the state may have changed while we waited
        run.perform(repo)
    except Exception as error:
        run.fail(error)
    return run


def sync(root: str, settings: Settings, options: Options) -> Outcome:
    """Sync a store. This never raises: a failure is in the outcome, and in the state that the hooks read."""
    with ExitStack() as stack:
        run = _performed(stack, root, settings, options)
        return run.finish() if run else Outcome(root, "coalesced")


@contextmanager
def commit_apart(
    root: str, settings: Settings, subject: str, *, may_delete: bool = False
) -> Iterator[Outcome]:
    """Commit what is pending, run the block under the sync lock, and commit its change by itself.

    The block runs even where nothing can be committed. The outcome then has a `failure`.
    """
    with ExitStack() as stack:
        run = _performed(stack, root, settings, Options(network=False))
        assert run  # only a run that coalesces gives way
        try:
            yield run.outcome
        finally:
            try:
                if not run.outcome.failure:
                    run.commit_change(subject, may_delete=may_delete)
            except Exception as error:
                run.fail(error)
            run.finish()


def planned_changes(root: str, settings: Settings, *, allow_deletes: bool = False) -> changes.Changes:
    """What a sync would commit now, and what it would hold."""
    if recovery.broken_basics(root):
        raise Stopped("error", f"The git repo of {paths.tilde(root)} is damaged.", "`acc-sync` repairs it.")
    repo = Repo(root, settings)
    repo.refuse_if_foreign()
    held = state.load(root)["held_deletions"]
    return changes.Changes(
        repo, changes.dirty(repo, refresh=False), allow_deletes=allow_deletes, held_before=held
    )


def staying(root: str, settings: Settings, wanted: list[str]) -> dict[str, str]:
    """Return the files that may not leave this machine, for a remote or a model, each with its reason."""
    if paths.relative(root, paths.data("waiting")):
        return dict.fromkeys(wanted, "its project's notes stay on this machine")
    found = {path: f"{kind} protects it" for path, kind in protection.of(root, wanted).items()}
    planned = planned_changes(root, settings)
    refuse_if_claims_are_unknown(destinations_for(planned.repo))
    held = set(map(planned.repo.in_store, planned.withheld))
    return dict.fromkeys(held.intersection(wanted), "it is withheld") | found


def preview(root: str, settings: Settings, *, allow_deletes: bool = False) -> Outcome:
    """What a sync would commit, hold and push. Changes nothing, and does not use the network."""
    outcome = Outcome(root, "dry-run", state.load(root)["remote"])
    try:
        planned = planned_changes(root, settings, allow_deletes=allow_deletes)
        repo = planned.repo
        heal.refuse_other_branch(repo, state.load(root)["branch"])
        remote = Remote(repo, repo.branch())
        outcome.remote = remote.url
        outcome.read_only = config.is_read_only(settings, root)
        outcome.committed = planned.summary()
        outcome.left_out = sorted(map(repo.in_store, planned.left_out))
        outcome.problems = planned.problems + blocked.problems(repo) + unsettled(repo)
        waiting = unpushed(repo, remote)
        outcome.unpushed = len(waiting)
        outcome.unpushed_since = min(waiting, default=0)
    except Exception as error:
        stop = as_problem(error)
        outcome.failure = stop["message"]
        outcome.problems = [stop]
    return outcome
