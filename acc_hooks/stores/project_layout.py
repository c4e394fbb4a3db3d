"""What a project is made of: its files, and the folders that are packages."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from acc_hooks.base.checkout import is_repo

MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift"),
)
# These hold parts of a project, but are no part themselves.
CONTAINERS = (
    *("src", "source", "lib", "libs", "app", "apps", "packages", "services", "crates", "modules", "pkg"),
    *("internal", "cmd", "main", "java", "kotlin"),
)
_LANGUAGES = {
    "py": "Python", "js": "JavaScript", "jsx": "JavaScript", "mjs": "JavaScript", "ts": "TypeScript",
    "tsx": "TypeScript", "vue": "Vue", "svelte": "Svelte", "rs": "Rust", "go": "Go", "java": "Java", "kt": "Kotlin",
    "scala": "Scala", "rb": "Ruby", "php": "PHP", "cs": "C#", "swift": "Swift", "c": "C", "cc": "C++", "cpp": "C++",
    "ex": "Elixir", "dart": "Dart", "lua": "Lua", "zig": "Zig", "hs": "Haskell", "tf": "Terraform",
}  # fmt: skip
_NOT_OURS = {".git", "node_modules", ".venv", "venv", "__pycache__", ".tox", "site-packages"}


def walk(root: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder's path from `root` with its file names, leaving out dependencies and other repos."""
    for folder, folders, names in os.walk(root):
        if folder != root and ".git" in (*folders, *names):
            folders.clear()
            continue
        folders[:] = sorted(set(folders) - _NOT_OURS)
        yield folder[len(root) :].lstrip("/"), names


def project_files(root: str) -> list[str]:
    """Ignored files are left out where git can tell."""
    if is_repo(root):
        from acc_hooks.base.project_git import ProjectGit

        return [
            path for path in ProjectGit(root).project_files() if os.path.lexists(os.path.join(root, path))
        ]
    return sorted(posixpath.join(folder, name) for folder, names in walk(root) for name in names)


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(posixpath.splitext(path)[1][1:].lower())


def is_code_project(root: str) -> bool:
    """As against a folder of notes or tickets, which may hold the odd script."""
    present = project_files(root)
    notes = sum(
        path.lower().endswith(".md") and not path.endswith(("README.md", "AGENTS.md")) for path in present
    )
    has_manifest = is_package(root, "") and "MEMORY.md" not in present
    return has_manifest or sum(map(bool, map(language_of, present))) > notes


def is_package(root: str, folder: str) -> bool:
    return any(os.path.exists(os.path.join(root, folder, name)) for name in MANIFESTS)


def parts(files: list[str]) -> list[str]:
    """The folders with a manifest and, outside those, the outermost ones that are no mere container."""
    visible = [path for path in files if not path.startswith(".") and "/." not in path]
    packages = {posixpath.dirname(path) for path in visible if posixpath.basename(path) in MANIFESTS} - {""}
    found = set(packages)
    for folder in {posixpath.dirname(path) for path in visible} - {""}:
        names = folder.split("/")
        prefixes = ["/".join(names[: n + 1]) for n in range(len(names))]
        if packages.isdisjoint(prefixes):
            found.add(
                next((p for p, name in zip(prefixes, names, strict=True) if name not in CONTAINERS), folder)
            )
    return sorted(found)
