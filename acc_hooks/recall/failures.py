"""Find the note that describes an error. Such notes quote the message, so runs of its words are sought."""

from __future__ import annotations

from itertools import filterfalse

from acc_hooks.base import text
from acc_hooks.notes.terms import terms, words_in
from acc_hooks.recall import ranking
from acc_hooks.recall.offers import from_catalog
from acc_hooks.stores.offers import QUOTED, Offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.recall.database import Catalog
    from acc_hooks.stores.locate import ProjectStores

_SIGNS = (
    "error", "err!", "fatal", "fail", "exception", "panic", "denied", "refused", "cannot", "can't",
    "could not", "unable", "not found", "no such", "invalid", "timed out", "timeout", "undefined",
    "unknown", "missing", "conflict", "exceeded", "abort", "fault", "错误", "失败", "エラー", "失敗", "오류", "실패",
)  # fmt: skip
_MOST_LINES = 12
_QUOTE_WEIGHT = 1.9
_USUAL_CODES = ("ERRORS", "EXPECTED", "ENOENT", "ELIFECYCLE", "ModuleNotFoundError", "FileNotFoundError")


def error_lines(output: str, most: int = _MOST_LINES) -> list[str]:
    """The first and last lines that look like errors."""
    found = [line[:300] for line in output.split("\n") if any(map(line[:300].lower().__contains__, _SIGNS))]
    found = list(dict.fromkeys(found))
    return found if len(found) <= most else found[: most // 2] + found[-most // 2 :]


def _is_code(word: str) -> bool:
    """ECONNRESET, TS2345, ERR_PNPM_OUTDATED_LOCKFILE, StaleObjectError: a name that stands for one error."""
    if word.isupper():
        return (
            (word[0] == "E" and len(word) > 5)
            or "_" in word.strip("_")
            or (word[-3:].isdigit() and len(word) < 10)
        )
    return word.endswith(("Error", "Exception")) and sum(map(str.isupper, word)) > 2


def _telling_lines(output: str) -> list[str]:
    """Colours, paths and the exit status differ from run to run, and say nothing about the cause."""
    plain = text.printable(f"{output[:20_000]}\n{output[20_000:][-20_000:]}")
    plain = plain.partition("\n")[2] if plain.startswith("Exit code ") else plain
    lines = dict.fromkeys(error_lines(plain) + [line[:300] for line in plain.strip().split("\n")[-3:]])
    return [" ".join(word for word in line.split() if word.count("/") < 2) for line in lines]


def _unnumbered(found: list[str]) -> list[str]:
    return list(filterfalse(str.isdigit, found))


def _heaviest_run(line: list[str], note: str, weight: dict[str, float]) -> float:
    """The weight of the best stretch of three or more terms that the note has in the same order."""
    best = 0.0
    for start in range(len(line) - 2):
        end = start + 3
        while end <= len(line) and f" {' '.join(line[start:end])} " in note:
            best = max(best, sum(weight.get(term, 0) for term in set(line[start:end])))
            end += 1
    return best


def by_error(catalog: Catalog, place: ProjectStores, output: str) -> list[Offer]:
    lines = _telling_lines(output)
    termed = [_unnumbered(terms(line)) for line in lines]
    weights = ranking.Weights(catalog, [term for line in termed for term in line])
    codes = set(filter(_is_code, words_in(" ".join(lines)))).difference(_USUAL_CODES)
    notes = catalog.best(weights.searched(), 8, place.matches_repos)
    citing = {
        code: [n["id"] for n in notes if code in f"{n['description']} {n['excerpt']}"] for code in codes
    }
    scored = []
    for note in notes:
        wording = f" {' '.join(_unnumbered((note['head'] + ' . ' + note['body']).split()))} "
        quoted = max((_heaviest_run(line, wording, weights.of) for line in termed), default=0)
        named = any(note["id"] in ids and len(ids) <= 2 for ids in citing.values())
        scored.append((quoted + _QUOTE_WEIGHT * named, note["id"]))
    scored.sort(reverse=True)
    return [
        from_catalog(catalog, note_id, "it quotes the error of the failed command", QUOTED + score)
        for score, note_id in scored[:2]
        if score >= max(_QUOTE_WEIGHT, 0.75 * scored[0][0])
    ] or ranking.by_text(catalog, place, "\n".join(lines), "the failed command's error", typed=False)[:1]
