"""Find the per-project memory folders that Claude Code kept before it had one store."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from acc_hooks.base.errors import AccError
from acc_hooks.claims import transcripts
from acc_hooks.claims.destinations import Destinations
from acc_hooks.claims.project import UNREADABLE, Project
from acc_hooks.git import remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import ancestors
from acc_hooks.stores.project_layout import is_code_project
from acc_hooks.system import files, list_files, paths

_MOST_TRANSCRIPTS = 20
_SLUG_CHARS = 200  # where Claude Code cuts a long one off


@dataclass
class OldMemory:
    """A host's own memory folder.

    `project` is the folder that it was about, if known. A former store has the name "", and goes in the root.
    """

    folder: str
    name: str
    project: str = ""
    identity: str = ""
    labels: list[str] = field(default_factory=list)  # for its notes, once its store is chosen

    def source(self, destinations: Destinations) -> Project | None:
        """Where its notes were learned. A project that is not found may have had any remote."""
        if os.path.isdir(self.project):
            return destinations.project_at(Checkout(self.project))
        is_of_the_host = os.path.basename(self.folder) == "memory" and "/projects/" in self.folder
        if not self.name or not (self.project or is_of_the_host):
            return None
        return Project([UNREADABLE], [paths.tilde(self.project) if self.project else f"~/{self.name}"])

    def goes_by(self, wanted: str) -> bool:
        known = (self.name, os.path.basename(os.path.dirname(self.folder)), self.project, self.folder)
        is_repo = bool(self.identity) and remotes.same_repo(remotes.identity(wanted), self.identity)
        return is_repo or wanted.lower() in map(str.lower, known) or paths.absolute(wanted) in known


def _slug(path: str) -> str:
    """Return Claude Code's name for a project's folder: `/home/me/my_app` gives `-home-me-my-app`."""
    slug = ""
    for char in path:
        if char.isascii() and char.isalnum():
            slug += char
        elif char > "\uffff":  # two characters to JavaScript
            slug += "--"
        else:
            slug += "-"
    return slug[:_SLUG_CHARS]


def _working_folders(project_folder: str) -> Iterator[str]:
    names = [name for name in files.names_in(project_folder) if name.endswith(".jsonl")]
    for name in names[:_MOST_TRANSCRIPTS]:
        yield from transcripts.working_folders(os.path.join(project_folder, name))


def _folder_with_slug(slug: str, parent: str = "/") -> str:
    """Transcripts expire, and the memory stays. Its project can still be found if only one folder has that slug."""
    found = []
    for name in files.names_in(parent):
        folder = os.path.join(parent, name)
        if (_slug(folder) == slug and os.path.isdir(folder)) or (
            slug.startswith(f"{_slug(folder)}--claude-worktrees-") and os.path.isdir(folder)
        ):
            found.append(folder)
        elif slug.startswith(f"{_slug(folder)}-") and os.path.isdir(folder):
            found += filter(None, [_folder_with_slug(slug, folder)])
    return found[0] if len(found) == 1 else ""


def _project_of(project_folder: str) -> str:
    """Find the project that a memory folder was about.

    The slug cannot be reversed, but it can confirm a folder that a transcript names. Sessions that began in a
    subfolder or a worktree keep their transcripts under a longer slug.
    """
    parent, slug = os.path.split(project_folder)
    longer = [os.path.join(parent, name) for name in files.names_in(parent) if name.startswith(f"{slug}-")]
    for folder in (project_folder, *longer):
        for worked_in in _working_folders(folder):
            for candidate in (*ancestors(worked_in), Checkout(worked_in).main_root):
                if _slug(candidate) == slug[:_SLUG_CHARS]:
                    return candidate
    return next(_working_folders(project_folder), "") or _folder_with_slug(slug)


def _described(folder: str) -> OldMemory:
    parent, name = os.path.split(folder)
    around = Checkout(parent)
    project = files.read_text(os.path.join(parent, ".project_root")).strip()  # Gemini CLI's layout
    if "/tmp/" not in folder or not os.path.isabs(project):
        project = ""
    if name == "memory" and not project:  # Claude Code's layout: projects/SLUG/memory
        project = _project_of(parent)
        name = os.path.basename(parent)
    is_the_hosts = "/projects/" in folder and os.path.basename(parent).startswith("-")
    if (
        not project
        and not is_the_hosts
        and around.git_dir
        and around.is_project
        and is_code_project(around.root)
    ):
        project = around.root
    project, _, _ = project.partition("/.claude/worktrees/")  # which may be gone
    if not project:
        name = name.removeprefix(_slug(paths.home())).strip("-.")
        return OldMemory(folder, name or "home")
    checkout = Checkout(project)
    # A project that is gone must not take the identity of a repo around it, such as the user's dotfiles.
    in_repo = (
        checkout.git_dir and os.path.isdir(project) and paths.relative(paths.home(), checkout.root) is None
    )
    if not in_repo:
        is_home = paths.relative(paths.home(), project) is not None
        identity = "" if is_home else remotes.of_folder(paths.tilde(os.path.realpath(project)))
        return OldMemory(folder, os.path.basename(project) or "root", project, identity)
    identity = next(iter(checkout.identities()), "")
    return OldMemory(folder=folder, name=checkout.name, project=project, identity=identity)


def _memory_folders(folder: str) -> list[str]:
    for holder in (os.path.join(folder, "projects"), os.path.join(folder, "tmp"), folder):
        candidates = [os.path.join(holder, name, "memory") for name in files.names_in(holder)]
        found = [memory for memory in candidates if os.path.isdir(memory)]
        if found:
            return found
    inner = os.path.join(folder, "memory")
    if os.path.isdir(inner):
        return [inner]
    is_config = any(
        os.path.exists(os.path.join(folder, name)) for name in ("projects", "tmp", "settings.json")
    )
    if is_config:
        return []
    return [folder]


def find(folder: str) -> list[OldMemory]:
    """List the old memories in a config folder, its `projects` folder, one project in that, or a folder of notes."""
    if not os.path.isdir(folder):
        raise AccError(f"{paths.tilde(folder)} is not a folder.", "Nothing was imported.")
    return [_described(memory) for memory in _memory_folders(folder) if list_files.stamps(memory)]


def known_projects(config_folder: str) -> dict[str, str]:
    """The projects that the host has worked in and that are still there, by the folder for each one's memory."""
    holder = os.path.join(config_folder, "projects")
    found = {}
    for name in files.names_in(holder):
        project = _project_of(os.path.join(holder, name))
        if os.path.isdir(project):
            main = Checkout(project).main_root  # the host keeps one memory for all of a repo's worktrees
            found[os.path.join(holder, _slug(main), "memory")] = main
    return found
