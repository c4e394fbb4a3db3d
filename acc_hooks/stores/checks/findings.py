"""What `acc check` can report. A code keeps its meaning for good."""

# ruff: noqa: E501

from dataclasses import dataclass
from typing import NamedTuple

ERROR = "error"
WARNING = "warning"
INFO = "info"


class Rule(NamedTuple):
    severity: str
    meaning: str
    remedy: str


_FIX = "`acc check --fix`"
RULES = {
    # Any store of plain notes
    "ACC001": Rule(WARNING, "A note is in no index", f"{_FIX} adds its line."),
    "ACC002": Rule(ERROR, "An index line points at no file", f"Correct the link. {_FIX} follows a moved note, and drops a plain dead line."),
    "ACC003": Rule(WARNING, "An index lists a note twice", f"Keep one line. {_FIX} drops a line that adds nothing."),
    "ACC004": Rule(ERROR, "`MEMORY.md` is longer than the host loads", "`acc tidy` moves lines into domain indexes."),
    "ACC005": Rule(WARNING, "An index holds content", "Move it into a note, and leave one line that points there."),
    "ACC006": Rule(WARNING, "An index line is over 200 characters", "Shorten its summary. The detail belongs in the note."),
    "ACC007": Rule(ERROR, "A router row is broken", "Point it at an index in the store, and give it keywords, globs or `repo:`."),
    "ACC008": Rule(WARNING, "Frontmatter is missing or has no description", "Give the note a `name`, a `description` and a `type`."),
    "ACC009": Rule(WARNING, "Strict YAML rejects or cuts the frontmatter", f"Quote the value. {_FIX} does so where it is clear."),
    "ACC010": Rule(ERROR, "Frontmatter cannot be read", "Close it with `---`, and keep it under 16 KiB."),
    "ACC011": Rule(WARNING, "Two notes are near-duplicates", "`acc edit NOTE --absorb OTHER` merges them."),
    "ACC012": Rule(ERROR, "A file holds a secret", "Remove it. If it is no secret, put `<!-- acc:allow-secret -->` on that line."),
    "ACC013": Rule(ERROR, "A file has git conflict markers", "Keep what is right and delete the markers."),
    "ACC014": Rule(ERROR, "A note has two labelled versions from a merge", "Keep what is right, and delete the labels or the copy."),
    "ACC015": Rule(INFO, "A link names a note that is not written yet", "It may be worth recording."),
    "ACC016": Rule(WARNING, "A file is skipped, though it still syncs", "Split it, or save it as text inside the store."),
    "ACC017": Rule(WARNING, "A glob cannot be used", "Write it from the repo root, with at most eight wildcards. A file may have 100."),
    "ACC018": Rule(WARNING, "No router row leads to an index", f"{_FIX} adds a row with the index's name as its keyword."),
    "ACC019": Rule(WARNING, "A domain's index is longer than an agent is given", "`acc tidy` splits it by topic."),
    "ACC020": Rule(ERROR, "A guard can never match", "Correct it with `acc edit NOTE --guard LEVEL`, `--commands` or `--paths`. `acc route --command` tries it."),
    "ACC021": Rule(INFO, "A project's note can only warn", "Put the rule in your personal store to have it ask or block."),
    "ACC022": Rule(WARNING, "A file is not UTF-8", "Convert it, as with `iconv -f ENCODING -t UTF-8`."),
    "ACC023": Rule(INFO, "Two notes may contradict each other", "Correct or forget the wrong one. If both are true, `acc verify` them."),
    "ACC024": Rule(WARNING, "`expires` is no date, so the note never expires", "Write it as `YYYY-MM-DD`."),
    # Local notes
    "ACC050": Rule(WARNING, "A local memory has no `AGENTS.md` in its folder or above", "Add an `AGENTS.md` beside it, or move its entries to the root's memory."),
    "ACC051": Rule(INFO, "A local memory is empty (shown with `--verbose`)", "`acc memory add` writes an entry."),
    "ACC052": Rule(WARNING, "A local memory is not UTF-8", "Save it as UTF-8."),
    "ACC053": Rule(WARNING, "A local memory is tracked by git", "Run `git rm --cached` on it, and commit."),
    "ACC054": Rule(INFO, "A local memory is over `memory.warn_bytes`", "Fold what still holds into its standing sections, and delete old entries."),
    # The team graph
    "ACC101": Rule(ERROR, "A node has no index line", f"{_FIX} adds it."),
    "ACC102": Rule(ERROR, "An index line has no node", f"Create the node. {_FIX} drops the line."),
    "ACC103": Rule(ERROR, "A node has several index lines", f"Keep one. {_FIX} drops exact repeats."),
    "ACC104": Rule(WARNING, "The index and the node give different scopes", f"Correct the node's `scope`. {_FIX} copies it to the index."),
    "ACC105": Rule(WARNING, "A scope matches no file", "Correct the glob, or fold the node into another."),
    "ACC106": Rule(INFO, "A link names no node", "Correct it, or record that node."),
    "ACC107": Rule(ERROR, "Frontmatter is not exactly `node`, `scope` and `updated`", f"Add or remove the keys. {_FIX} adds those that it can work out."),
    "ACC108": Rule(ERROR, "`node` is not the file's name", f"{_FIX} sets it."),
    "ACC109": Rule(ERROR, "`updated` is not `YYYY-MM`", f"Write the month. {_FIX} shortens a full date."),
    "ACC110": Rule(ERROR, "A node id is not lower-case kebab", "Rename the file, its `node` and its index line."),
    "ACC111": Rule(ERROR, "A node id names an event or a piece of work", "Merge its lasting rules into the node of the part that they concern."),
    "ACC112": Rule(WARNING, "Sections are out of order or repeated", f"{_FIX} sorts them."),
    "ACC113": Rule(WARNING, "A section is not one of the five", "Move its entries to Facts, Invariants, Gotchas, Pointers or Status."),
    "ACC114": Rule(WARNING, "A section or an index group is empty", f"{_FIX} removes the heading."),
    "ACC115": Rule(ERROR, "A date stands outside Status", "State the rule without its history, or move the line to Status."),
    "ACC116": Rule(ERROR, "A Status line has no date", "Start it with `YYYY-MM-DD`."),
    "ACC117": Rule(WARNING, "A Status line is resolved, or over 60 days old", "Delete it or bring it up to date. `acc node recompact` prunes resolved lines."),
    "ACC118": Rule(ERROR, "Status is over 5 lines", "Delete what is resolved. Longer work belongs in a plan."),
    "ACC119": Rule(ERROR, "An entry is over 3 lines", "Reduce it to the rule, or promote it to a skill."),
    "ACC120": Rule(WARNING, "A node is over 80 lines", "Tighten it: drop what is redundant, resolved or stated by the code."),
    "ACC121": Rule(ERROR, "A node is over 120 lines", "`acc node recompact` splits it, and `acc node promote` moves how-to content out."),
    "ACC122": Rule(ERROR, "The index is over 50 lines", "Shorten its preamble, or merge small nodes."),
    "ACC123": Rule(ERROR, "An index line's summary is over 100 characters", "Shorten it."),
    "ACC124": Rule(WARNING, "There are over 25 nodes", "Merge small nodes into their parents."),
    "ACC125": Rule(WARNING, "The index is not in the standard shape", "It has a title, a short preamble, and ``- [[id]] `scope` — summary`` lines under Subsystems, Cross-cutting and Integrations."),
    "ACC126": Rule(ERROR, "The index has a date", "Remove it."),
    "ACC127": Rule(WARNING, "The index lists a skill", "Point at the skill from a node's Pointers instead."),
    "ACC128": Rule(WARNING, "`.claude/memory` or `.github/memory` exists", "`acc node recompact` folds it into the graph."),
    "ACC129": Rule(INFO, "How-to content could become a skill", "Rewrite it with `acc node promote`."),
    "ACC130": Rule(ERROR, "A node is in a subfolder", "Move it up: the graph is one flat folder."),
    "ACC131": Rule(ERROR, "The graph has no `MEMORY.md`", f"{_FIX} writes it."),
    "ACC132": Rule(WARNING, "Unfinished work stands outside Status", "Move it to Status with a date, or into a plan."),
    # Plans
    "ACC201": Rule(ERROR, "A file is not at `<board>/<KEY>.md`", f"Name it after its key. {_FIX} moves a ticket to its board."),
    "ACC202": Rule(WARNING, "An epic has no ticket", "Correct the key, or create it with `acc plan new`."),
    "ACC203": Rule(WARNING, "A blocker has no ticket", "Correct the key, or create it with `acc plan new`."),
    "ACC204": Rule(ERROR, "Blockers or epics form a cycle", "Remove one of the links with `acc plan set`."),
    "ACC205": Rule(WARNING, "A ticket has no `summary` or `type`", "Add it with `acc plan set`."),
}  # fmt: skip
ONLY_WHEN_VERBOSE = ("ACC051",)


@dataclass(frozen=True, order=True)
class Finding:
    """One thing that `acc check` reports. `path` is from the root of the store, and `line` counts from 1."""

    path: str
    line: int
    code: str
    message: str

    @property
    def rule(self) -> Rule:
        return RULES[self.code]
