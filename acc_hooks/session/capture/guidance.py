"""Tell the agent the one way to save a note: as a file, which needs no approval and works in a sandbox."""

from acc_hooks.stores.locate import ProjectStores

_HEADING = "Memory (acc-hooks). Notes arrive as the work calls for them. Standards belong in AGENTS.md."
_FRONTMATTER = (
    "Give it the frontmatter `description` and `cues` (four phrases for when it should come up, and globs for its "
    "files), and `type: user` if it is about the user or holds in all their projects."
)


def how_to_save(place: ProjectStores, inbox: str) -> str:
    """Return the end of a sentence, or "" where there is no store. The hooks file the note under its project."""
    if place.lessons is None:
        return ""
    if inbox:
        return f"write a Markdown file in {inbox}/. {_FRONTMATTER} `supersedes: NAME` corrects an older note."
    return f"write a Markdown file in {place.lessons.root}/, and its line in MEMORY.md there. {_FRONTMATTER}"


def at_start(place: ProjectStores, inbox: str) -> str:
    """Say how to save, and what the other stores that apply here are for."""
    lines = []
    if place.lessons:
        lines.append(f"To save what you learn, {how_to_save(place, inbox)}")
    if place.lessons is not place.personal and not inbox:  # the host may name the personal store
        lines.append("A new note that you write in your usual memory folder is moved there.")
    lines += filter(None, (store.purpose(place.checkout) for store in place.stores()))
    return "\n".join([_HEADING, *lines]) if lines else ""
