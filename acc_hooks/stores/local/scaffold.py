"""Set a project up for local notes. Nothing that has content is touched."""

from __future__ import annotations

import json
import os
import re
from collections import Counter

from acc_hooks.base import english, files, locks, paths, text
from acc_hooks.base.checkout import Checkout
from acc_hooks.notes.note import utc
from acc_hooks.stores import project_layout
from acc_hooks.stores.local import boundaries
from acc_hooks.stores.local.memory import Memory, add_ignore_line
from acc_hooks.stores.project_layout import language_of

_NOT_CODE = {
    *("test", "tests", "__tests__", "spec", "docs", "doc", "examples", "fixtures", "testdata", "scripts"),
    *("vendor", "third_party", "dist", "build", "target", "node_modules"),
}


def _clone_date(checkout: Checkout) -> str:
    """From the first entry of the reflog, which is the clone."""
    first = (
        files.read_bytes(os.path.join(checkout.common_dir, "logs/HEAD"), 1000) if checkout.git_dir else b""
    )
    when = re.search(rb"> (\d{9,11}) [+-]\d{4}", first or b"")
    return utc("%Y-%m-%d", int(when[1]) if when else None)


def init(checkout: Checkout) -> list[str]:
    """Returns the files that were written."""
    memory = Memory(checkout.root, "")
    with locks.writing(checkout.root):
        ignored = add_ignore_line(checkout.root)
    origin = checkout.remote_urls()[:1]
    seed = (
        f"Cloned on {_clone_date(checkout)} from {origin[0]}."
        if origin
        else f"Started on {_clone_date(checkout)}, with no origin."
    )
    return ([".gitignore"] if ignored else []) + (
        [memory.path] if memory.add(seed, only_if_empty=True) else []
    )


def lacking_contracts(root: str) -> dict[str, list[str]]:
    """The code folders without an `AGENTS.md`, each with its files."""
    present = [
        path for path in project_layout.project_files(root) if _NOT_CODE.isdisjoint(path.split("/")[:-1])
    ]
    found: dict[str, list[str]] = {folder: [] for folder in project_layout.parts(present)}
    for path in present:
        if owner := next((folder for folder in paths.parents(path) if folder in found), None):
            found[owner].append(path[len(owner) + 1 :])
    return {
        folder: names
        for folder, names in found.items()
        if any(map(language_of, names)) and not boundaries.contract_in(os.path.join(root, folder))
    }


def _purpose(folder: str) -> str:
    """What the folder's manifest, README or package docstring says that it is."""
    try:
        described = json.loads(files.read_text(paths.contained(folder, "package.json")))["description"]
    except (ValueError, LookupError, TypeError):
        described = ""
    toml, docstring = r'(?m)^description\s*=\s*"(.+)"', r'\A\s*"""\s*([^"\n]+)'
    for name, pattern in (
        ("pyproject.toml", toml),
        ("Cargo.toml", toml),
        ("README.md", r"(?m)^(\w.+)"),
        ("__init__.py", docstring),
    ):
        if not described and (found := re.search(pattern, files.read_text(paths.contained(folder, name)))):
            described = found[1]
    return text.one_line(str(described), 200)


def _contract(root: str, folder: str, names: list[str]) -> str:
    counts = Counter(filter(None, map(language_of, names)))
    top = sorted(
        {name.partition("/")[0] + ("/" if "/" in name else "") for name in names if language_of(name)}
    )
    lines = [f"# {folder}", ""]
    if purpose := _purpose(os.path.join(root, folder)):
        lines += [purpose, ""]
    lines.append(
        "- Code: " + ", ".join(f"{name} ({english.plural(n, 'file')})" for name, n in counts.most_common(3))
    )
    lines += [f"- Manifest: `{name}`" for name in project_layout.MANIFESTS if name in names]
    lines.append(
        "- Holds: " + ", ".join(f"`{name}`" for name in top[:12]) + (" and more" if len(top) > 12 else "")
    )
    return text.from_lines(
        [*lines, "", f"Lessons about this folder go in `{boundaries.MEMORY}`, which git ignores."]
    )


def build(root: str, folders: dict[str, list[str]]) -> list[str]:
    """Write each folder's contract and first record. Returns the files that were written."""
    written = []
    for folder, names in folders.items():
        if files.create(
            paths.inside(root, contract := f"{folder}/AGENTS.md"), _contract(root, folder, names)
        ):
            memory = Memory(root, folder)
            seeded = memory.add(
                f"Wrote {contract} from the {english.plural(len(names), 'file')} here.", only_if_empty=True
            )
            written += [contract] + ([memory.path] if seeded else [])
    return written
