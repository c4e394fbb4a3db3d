"""Set a project up for local notes. Nothing that has content is touched."""

import json
import os
import re
from collections import Counter

from acc_hooks.base import english, text
from acc_hooks.git.checkout import Checkout
from acc_hooks.notes.note import utc
from acc_hooks.stores import project_layout
from acc_hooks.stores.local import boundaries
from acc_hooks.stores.local.memory import Memory, add_ignore_line
from acc_hooks.stores.project_layout import language_of
from acc_hooks.system import files, locks, paths

_NOT_CODE = {
    "test", "tests", "__tests__", "spec", "docs", "doc", "examples", "fixtures", "testdata", "scripts",
    "vendor", "third_party", "dist", "build", "target", "node_modules",
}  # fmt: skip
_REFLOG_START_BYTES = 1000
_PURPOSE_CHARS = 200
_MOST_LANGUAGES = 3
_MOST_NAMES = 12
_TOML_DESCRIPTION = r'(?m)^description\s*=\s*"(.+)"'
_PURPOSE_PATTERNS = {
    "pyproject.toml": _TOML_DESCRIPTION,
    "Cargo.toml": _TOML_DESCRIPTION,
    "README.md": r"(?m)^(\w.+)",
    "__init__.py": r'\A\s*"""\s*([^"\n]+)',
}


def _clone_date(checkout: Checkout) -> str:
    """Return the date of the clone, which is the reflog's first entry."""
    first = b""
    if checkout.git_dir:
        first = files.read_bytes(os.path.join(checkout.common_dir, "logs/HEAD"), _REFLOG_START_BYTES) or b""
    when = re.search(rb"> (\d{9,11}) [+-]\d{4}", first)
    if not when:
        return utc("%Y-%m-%d")
    return utc("%Y-%m-%d", int(when[1]))


def init(checkout: Checkout) -> list[str]:
    """Set up local notes, and return the files that were written."""
    memory = Memory(checkout.root, "")
    with locks.writing(checkout.root):
        ignored = add_ignore_line(checkout.root)
    urls = checkout.remote_urls()
    if urls:
        seed = f"Cloned on {_clone_date(checkout)} from {urls[0]}."
    else:
        seed = f"Started on {_clone_date(checkout)}, with no origin."
    written = []
    if ignored:
        written.append(".gitignore")
    if memory.add(seed, only_if_empty=True):
        written.append(memory.path)
    return written


def _may_be_code(path: str) -> bool:
    *folders, _name = path.split("/")
    return _NOT_CODE.isdisjoint(folders)


def lacking_contracts(root: str) -> dict[str, list[str]]:
    """The code folders without an `AGENTS.md`, each with its files."""
    present = [path for path in project_layout.project_files(root) if _may_be_code(path)]
    found: dict[str, list[str]] = {folder: [] for folder in project_layout.parts(present)}
    for path in present:
        owner = next((folder for folder in paths.parents(path) if folder in found), None)
        if owner:
            found[owner].append(path.removeprefix(f"{owner}/"))
    lacking = {}
    for folder, names in found.items():
        has_code = any(language_of(name) for name in names)
        if has_code and not boundaries.contract_in(os.path.join(root, folder)):
            lacking[folder] = names
    return lacking


def _purpose(folder: str) -> str:
    """What the folder's manifest, README or package docstring says that it is."""
    try:
        described = json.loads(files.read_text(paths.contained(folder, "package.json")))["description"]
    except (ValueError, LookupError, TypeError):
        described = ""
    for name, pattern in _PURPOSE_PATTERNS.items():
        if described:
            break
        found = re.search(pattern, files.read_text(paths.contained(folder, name)))
        if found:
            described = found[1]
    return text.one_line(str(described), _PURPOSE_CHARS)


def _top_level(path: str) -> str:
    """A file's own name, or its outermost folder: "api/" for "api/v1/users.py"."""
    name, slash, _ = path.partition("/")
    return name + slash


def _contract(root: str, folder: str, names: list[str]) -> str:
    counts = Counter(filter(None, map(language_of, names)))
    top = sorted({_top_level(name) for name in names if language_of(name)})
    lines = [f"# {folder}", ""]
    purpose = _purpose(os.path.join(root, folder))
    if purpose:
        lines += [purpose, ""]
    commonest = counts.most_common(_MOST_LANGUAGES)
    languages = [f"{language} ({english.plural(count, 'file')})" for language, count in commonest]
    lines.append(f"- Code: {', '.join(languages)}")
    lines += [f"- Manifest: `{name}`" for name in project_layout.MANIFESTS if name in names]
    held = ", ".join(f"`{name}`" for name in top[:_MOST_NAMES])
    if len(top) > _MOST_NAMES:
        held += " and more"
    lines.append(f"- Holds: {held}")
    lines += ["", f"Lessons about this folder go in `{boundaries.MEMORY}`, which git ignores."]
    return text.from_lines(lines)


def build(root: str, folders: dict[str, list[str]]) -> list[str]:
    """Write each folder's contract and first record. Returns the files that were written."""
    written = []
    for folder, names in folders.items():
        contract = f"{folder}/AGENTS.md"
        if not files.create(paths.inside(root, contract), _contract(root, folder, names)):
            continue
        written.append(contract)
        memory = Memory(root, folder)
        seed = f"Wrote {contract} from the {english.plural(len(names), 'file')} here."
        if memory.add(seed, only_if_empty=True):
            written.append(memory.path)
    return written
