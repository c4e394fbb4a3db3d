"""Find the note that describes an error. Such notes quote the message, so runs of its words are sought."""

from itertools import chain, filterfalse

from acc_hooks.base import text
from acc_hooks.notes.words.terms import terms, words_in
from acc_hooks.recall.cache.database import Catalog, NoteRow
from acc_hooks.recall.finding import ranking
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.recall.finding.weighting import Weights
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import QUOTED, Offer

_SIGNS = (
    "error", "err!", "fatal", "fail", "exception", "panic", "denied", "refused", "cannot", "can't",
    "could not", "unable", "not found", "no such", "invalid", "timed out", "timeout", "undefined",
    "unknown", "missing", "conflict", "exceeded", "abort", "fault", "错误", "失败", "エラー", "失敗", "오류", "실패",
)  # fmt: skip
_MOST_LINES = 12
_LINE_CHARS = 300
_OUTPUT_END_CHARS = 20_000  # read from each end of the output
_LAST_LINES = 3  # read even if they do not look like errors
_SLASHES_IN_A_PATH = 2

_CANDIDATES = 8
_MOST_OFFERS = 2
_SHORTEST_RUN_TERMS = 3
_QUOTE_WEIGHT = 1.9  # the score that a note needs. Naming the error's code is worth as much.
_RUNNER_UP_SHARE = 0.75  # of the best score
_MOST_NOTES_PER_CODE = 2  # a code that more notes name points to none of them

_SHORTEST_ERRNO_CHARS = 6  # EACCES, but not ERROR
_CODE_DIGITS = 3
_LONGEST_NUMBERED_CODE_CHARS = 9
_FEWEST_CLASS_CAPITALS = 3  # StaleObjectError, but not TypeError
_USUAL_CODES = ("ERRORS", "EXPECTED", "ENOENT", "ELIFECYCLE", "ModuleNotFoundError", "FileNotFoundError")


def error_lines(output: str, most: int = _MOST_LINES) -> list[str]:
    """The first and last lines that look like errors."""
    found = []
    for whole_line in output.split("\n"):
        line = whole_line[:_LINE_CHARS]
        if any(map(line.lower().__contains__, _SIGNS)):  # faster than a generator
            found.append(line)
    found = list(dict.fromkeys(found))
    if len(found) <= most:
        return found
    return found[: most // 2] + found[-most // 2 :]


def _is_code(word: str) -> bool:
    """ECONNRESET, TS2345, ERR_PNPM_OUTDATED_LOCKFILE, StaleObjectError: a name that stands for one error."""
    if word.isupper():
        is_errno = word.startswith("E") and len(word) >= _SHORTEST_ERRNO_CHARS
        is_constant = "_" in word.strip("_")
        is_numbered = word[-_CODE_DIGITS:].isdigit() and len(word) <= _LONGEST_NUMBERED_CODE_CHARS
        return is_errno or is_constant or is_numbered
    return word.endswith(("Error", "Exception")) and sum(map(str.isupper, word)) >= _FEWEST_CLASS_CAPITALS


def _without_paths(line: str) -> str:
    """Remove paths and the names of Markdown files, or a listing of notes would match each of them."""
    words = [word for word in line.split() if word.count("/") < _SLASHES_IN_A_PATH]
    return " ".join(word for word in words if ".md" not in word.lower())


def _without_memory(output: str, root: str) -> str:
    """Drop the lines that `grep` and the like print from a store's own files."""
    _, _, folder = root.rpartition("/")
    kept = []
    for line in output.split("\n"):
        source, is_from_a_note, _ = line.partition(".md:")
        is_index_line = line.startswith("- [") and ".md)" in line
        if not is_index_line and not (is_from_a_note and f"{folder}/" in source):
            kept.append(line)
    return "\n".join(kept)


def _telling_lines(output: str) -> list[str]:
    """Colours, paths and the exit status differ from run to run, and say nothing about the cause."""
    start = output[:_OUTPUT_END_CHARS]
    rest = output[_OUTPUT_END_CHARS:]
    plain = text.printable(f"{start}\n{rest[-_OUTPUT_END_CHARS:]}")
    if plain.startswith("Exit code "):
        _, _, plain = plain.partition("\n")
    lines = error_lines(plain)
    for line in plain.strip().split("\n")[-_LAST_LINES:]:
        lines.append(line[:_LINE_CHARS])
    return [_without_paths(line) for line in dict.fromkeys(lines)]


def _unnumbered(found: list[str]) -> list[str]:
    return list(filterfalse(str.isdigit, found))


def _heaviest_run(line: list[str], note: str, weight: dict[str, float]) -> float:
    """The weight of the best stretch of three or more terms that the note has in the same order."""
    best = 0.0
    for start in range(len(line) - _SHORTEST_RUN_TERMS + 1):
        end = start + _SHORTEST_RUN_TERMS
        while end <= len(line) and f" {' '.join(line[start:end])} " in note:
            best = max(best, sum(weight.get(term, 0) for term in set(line[start:end])))
            end += 1
    return best


def _naming_a_code(notes: list[NoteRow], lines: list[str]) -> set[int]:
    """The ids of the notes that name one of the error's codes, where few others do."""
    codes = set(filter(_is_code, words_in(" ".join(lines)))).difference(_USUAL_CODES)
    found: set[int] = set()
    for code in codes:
        ids = [note["id"] for note in notes if code in f"{note['description']} {note['excerpt']}"]
        if len(ids) <= _MOST_NOTES_PER_CODE:
            found.update(ids)
    return found


def _quoting(catalog: Catalog, place: ProjectStores, lines: list[str]) -> list[Offer]:
    terms_by_line = [_unnumbered(terms(line)) for line in lines]
    weights = Weights(catalog, list(chain.from_iterable(terms_by_line)))
    notes = catalog.best(weights.searched(), _CANDIDATES, place.matches_repos)
    if not notes:
        return []
    naming_a_code = _naming_a_code(notes, lines)
    scored = []
    for note in notes:
        note_terms = _unnumbered(f"{note['head']} . {note['body']}".split())
        wording = f" {' '.join(note_terms)} "
        score = max((_heaviest_run(line, wording, weights.of) for line in terms_by_line), default=0.0)
        if note["id"] in naming_a_code:
            score += _QUOTE_WEIGHT
        scored.append((score, note["id"]))
    scored.sort(reverse=True)

    best, _ = scored[0]
    needed = max(_QUOTE_WEIGHT, _RUNNER_UP_SHARE * best)
    why = "it quotes the error of the failed command"
    offers = []
    for score, note_id in scored[:_MOST_OFFERS]:
        if score >= needed:
            offers.append(from_catalog(catalog, note_id, why, QUOTED + score))
    return offers


def by_error(catalog: Catalog, place: ProjectStores, output: str) -> list[Offer]:
    """The notes that quote the error, or else the one that matches its words best."""
    if ".md" in output:
        output = _without_memory(output, catalog.store.root)
    lines = _telling_lines(output)
    offers = _quoting(catalog, place, lines)
    if offers:
        return offers
    return ranking.by_output(catalog, place, "\n".join(lines), "the failed command's error")
