"""What a project is made of: its files, and the folders that are packages."""

import os
import posixpath
from collections.abc import Iterator

from acc_hooks.git.repo_folders import is_repo

MANIFESTS = (
    "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle",
    "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift",
)  # fmt: skip
# These hold parts of a project, but are no part themselves.
CONTAINERS = (
    "src", "source", "lib", "libs", "app", "apps", "packages", "services", "crates", "modules", "pkg",
    "internal", "cmd", "main", "java", "kotlin",
)  # fmt: skip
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
        yield folder.removeprefix(root).lstrip("/"), names


def project_files(root: str) -> list[str]:
    """Ignored files are left out where git can tell."""
    if is_repo(root):
        from acc_hooks.git.project import ProjectGit

        listed = ProjectGit(root).project_files()
        return [path for path in listed if os.path.lexists(os.path.join(root, path))]
    found: list[str] = []
    for folder, names in walk(root):
        found.extend(posixpath.join(folder, name) for name in names)
    return sorted(found)


def language_of(path: str) -> str | None:
    _, extension = posixpath.splitext(path)
    return _LANGUAGES.get(extension.removeprefix(".").lower())


def _is_note(path: str) -> bool:
    return path.lower().endswith(".md") and not path.endswith(("README.md", "AGENTS.md"))


def is_code_project(root: str) -> bool:
    """Tell a code project from a folder of notes or tickets, which may hold the odd script."""
    present = project_files(root)
    if is_package(root, "") and "MEMORY.md" not in present:
        return True
    code = [path for path in present if language_of(path)]
    notes = [path for path in present if _is_note(path)]
    return len(code) > len(notes)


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
            found.add(_outermost_part(names))
    return sorted(found)


def _outermost_part(names: list[str]) -> str:
    """Find the part of the project: `src/billing/api` gives `src/billing`. Containers alone are their own part."""
    for depth, name in enumerate(names, 1):
        if name not in CONTAINERS:
            return "/".join(names[:depth])
    return "/".join(names)
