"""Commands for the team graph."""

from typing import Any

import click

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import report
from acc_hooks.cli.upkeep import as_list
from acc_hooks.stores.graph import GRAPH_FOLDER, rules, write
from acc_hooks.stores.graph import promote as promoting
from acc_hooks.stores.graph import recompact as recompacting
from acc_hooks.stores.graph.nodes import Graph, Node
from acc_hooks.stores.local.boundaries import in_project
from acc_hooks.system import paths

_REPEAT_CHARS = 100


@click.group(cls=output.Group)
def node() -> None:
    """Read and write .agents/memory/, what the team knows."""


def _described(graph: Graph, found: Node) -> dict[str, Any]:
    return {
        "id": found.id,
        "path": f"{GRAPH_FOLDER}/{found.path}",
        "scope": graph.scopes_of(found),
        "hook": next((line.summary for line in graph.lines_of(found)), ""),
        "updated": found.note.text("updated"),
        "lines": len(found.lines),
    }


@node.command()
def init() -> None:
    """Create the graph, and a pointer to it in AGENTS.md."""
    written = write.init(caller.here().root)
    if written:
        said = f"Wrote {' and '.join(written)}. Commit that with the project."
    else:
        said = "The graph is set up already."
    report({"written": written}, [said])


@node.command("list")
@click.option("--path", type=click.Path(), help="Only the nodes whose scope has it, the most specific first.")
def list_(path: str | None) -> None:
    """List the nodes."""
    place = caller.here()
    graph = write.load(place.need_graph())
    if path:
        found = graph.in_scope(in_project(place.root, path, must_exist=False))
        if_empty = "No node covers that path."
    else:
        found = list(graph.nodes.values())
        if_empty = "There are no nodes yet."
    nodes = [_described(graph, each) for each in found]
    rows = [(each["id"], f"{each['lines']} lines", ", ".join(each["scope"]), each["hook"]) for each in nodes]
    report({"nodes": nodes}, output.table(rows) or [if_empty])


@node.command()
@click.argument("name", metavar="NODE")
def show(name: str) -> None:
    """Print a node."""
    graph = write.load(caller.here().need_graph())
    found = write.need_node(graph, name)
    report({**_described(graph, found), "contents": secrets.redacted(found.note.source)})
    output.quote(secrets.redacted(found.note.source))


@node.command()
@click.argument("quote", metavar="WORDS")
@click.option("--node", "name", default="", metavar="ID", help="Look only in this node.")
def remove(quote: str, name: str) -> None:
    """Remove the entry that has these words. A node goes with its last entry."""
    node_id, entry = write.remove(caller.here().need_graph(), quote, name)
    shown = secrets.redacted(entry)
    report({"node": node_id, "entry": shown}, [f"Removed from {node_id}: {shown}"])


@node.command()
@click.argument("entry", metavar="[TEXT]", required=False)
@click.option(
    "--path", type=click.Path(), help="A file or folder that it is about. This finds or names the node."
)
@click.option(
    "--node", default="", metavar="ID", help="The node. With neither this nor --path, the workspace."
)
@click.option("--section", type=click.Choice(rules.SECTIONS, case_sensitive=False), help="By default, facts.")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    callback=as_list,
    metavar="GLOB",
    help="Add a glob, `ext:SERVICE` or `.` to the scope.",
)
@click.option("--hook", "summary", default="", help="The node's summary in the index.")
@click.option("--replaces", default="", metavar="OLD", help="Words of the entry to rewrite in place.")
@click.option("--force", is_flag=True, help="Add it even if it is close to an existing entry.")
def add(entry: str | None, path: str | None, section: str | None, **options: Any) -> None:
    """Merge one entry into its node.

    A restatement changes nothing. An entry that is close to an existing one is not added: that one is shown,
    and the exit status is 1.
    """
    if path and options["node"]:
        raise click.UsageError("Give --path or --node, not both.")
    place = caller.here()
    inner = None
    if path:
        inner = in_project(place.root, path, must_exist=False)
    wanted = write.Addition(output.text_or_stdin(entry), inner, section=section or "", **options)
    added = write.add(place.need_graph(), place.root, wanted)
    file = f"{GRAPH_FOLDER}/{added.node}.md"
    if added.action in ("added", "created", "replaced"):
        caller.note_saved(place, place.need_graph().file(f"{added.node}.md"))
    lines = {
        "added": [f"Added to {added.section} in {file}."],
        "created": [f"Created {file} with the entry under {added.section}, and listed it in the index."],
        "replaced": [f"Rewrote the entry in {file}."],
        "unchanged": [f"{file} already says that."],
        "close": [
            f"Not added. {file} has something close:",
            *(f"  - {close}" for close in added.close),
            'Add `--replaces "OLD"` to rewrite that entry, or `--force` to keep both.',
        ],
    }
    report({**vars(added), "path": file}, lines[added.action] + added.warnings)
    raise click.exceptions.Exit(int(added.action == "close"))


@node.command()
@click.option("--apply", is_flag=True, help="Make the changes. Without it, they are only reported.")
@click.option(
    "--from",
    "copies",
    multiple=True,
    metavar="DIR",
    type=click.Path(),
    help="Also fold in copies of these records.",
)
def recompact(apply: bool, copies: tuple[str, ...]) -> None:
    """Take in older memory files, drop repeats, split, and re-index.

    A file in .claude/memory/ or .github/memory/ is deleted only once all of its text has been read back from the graph.
    """
    done = recompacting.recompact(caller.here(), [paths.absolute(folder) for folder in copies], apply=apply)
    lists = {
        "Files": [f"{path}: {size['before']} → {size['after']} lines" for path, size in done.nodes.items()],
        "Folded in": [
            f"{record} → {', '.join(nodes) or 'nothing new'}" for record, nodes in done.folded.items()
        ],
        "Exact repeats": [text.one_line(entry, _REPEAT_CHARS) for entry in done.repeats],
        "Resolved Status lines": done.pruned,
        "Deleted": [paths.tilde(file) for file in done.removed],
        "Needs judgement": done.judgement,
    }
    lines = []
    for title, items in lists.items():
        if items:
            lines.append(f"{title}:")
            lines += [f"  {item}" for item in items]
    lines.append(f"Lines before: {done.lines_before}. Lines after: {done.lines_after}.")
    if not apply:
        lines.append("Nothing was changed. Add `--apply` to do this.")
    report({**vars(done), "applied": apply}, lines)


@node.command()
@click.argument("name", metavar="NODE")
@click.option(
    "--skill", required=True, metavar="NAME", help="The skill to create or extend in .agents/skills/."
)
@click.option(
    "--entry",
    "quotes",
    multiple=True,
    metavar="WORDS",
    help="An entry to remove. By default, the one ending in `→ promote?`.",
)
@click.option(
    "--description", default="", help="When to use the skill. By default, the procedure's first line."
)
def promote(name: str, skill: str, quotes: tuple[str, ...], description: str) -> None:
    """Turn how-to entries into a skill.

    It reads the rewritten procedure from standard input, and refuses text that is pasted from the node.
    """
    place = caller.here()
    done = promoting.promote(
        place.need_graph(), place.root, name, skill, output.text_or_stdin(None), quotes, description
    )
    lines = [f"{done.skill}: {done.action}. {name} points to it."]
    lines += [f"Removed: {entry}" for entry in done.removed]
    report(done, lines)
