"""The one place that resolves a path.

The XDG layout is used on macOS too: settings files are shared between machines, so the paths
in them have to be the same everywhere.
"""

import os
import zlib

from acc_hooks.base.errors import AccError

APP = "acc-hooks"
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def home() -> str:
    return os.path.normpath(os.path.expanduser("~"))


def pin_variable(kind: str) -> str:
    """Name the launcher's stand-in for an XDG variable. Setting the variable itself would move git's config too."""
    return f"ACC_HOOKS_{kind.upper()}_HOME"


def _folder(kind: str) -> str:
    """Return one of our XDG folders. The launcher names them for the hooks, which then need no library."""
    pinned = os.environ.get(pin_variable(kind), "")
    if os.path.isabs(pinned):
        return os.path.join(pinned, APP)
    from platformdirs.unix import Unix

    folder: str = getattr(Unix(APP), f"user_{kind}_dir")
    return folder


def state(*parts: str) -> str:
    return os.path.join(_folder("state"), *parts)


def cache(*parts: str) -> str:
    return os.path.join(_folder("cache"), *parts)


def config_file() -> str:
    return os.path.join(_folder("config"), "config.toml")


def data(*parts: str) -> str:
    return os.path.join(_folder("data"), *parts)


def launcher() -> str:
    return data("hook")


def spare(*parts: str) -> str:
    """The copy of our source from which an install is repaired."""
    return data("source", *parts)


def bin_folder() -> str:
    return os.path.join(home(), ".local", "bin")


def bundled(name: str) -> str:
    """A folder or file of the project, which a wheel carries inside the package."""
    in_wheel = os.path.join(PACKAGE, "bundled", name)
    if os.path.exists(in_wheel):
        return in_wheel
    return os.path.join(os.path.dirname(PACKAGE), name)


def leave_deleted_folder() -> str:
    """If the working folder is gone, move to the nearest one above it. Returns that, or "" if all is well."""
    try:
        os.getcwd()
    except FileNotFoundError:
        above = [folder for folder in parents(os.environ.get("PWD", "")) if folder.startswith("/")]
        os.chdir(next(filter(os.path.isdir, [*above, home(), "/"])))
        return os.getcwd()
    return ""


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def relative(path: str, root: str) -> str | None:
    """Return `path` as seen from `root` ("" for the root itself), or None if it lies outside."""
    for resolve in (os.path.normpath, os.path.realpath):
        inner = resolve(path)
        outer = resolve(root).rstrip("/")
        if inner == outer or inner.startswith(outer + "/"):
            return inner[len(outer) + 1 :]
    return None


def is_same(first: str, second: str) -> bool:
    """Whether two paths lead to one place, by whatever links."""
    return bool(first and second) and relative(first, second) == ""


def spellings(files: list[str]) -> list[str]:
    """Each file as it is named, and with its links followed."""
    return [*files, *map(os.path.realpath, files)]


def overlap(first: str, second: str) -> bool:
    return relative(first, second) is not None or relative(second, first) is not None


def parents(path: str) -> list[str]:
    """The folders that hold `path`, nearest first. The root, be it "/" or "", is left out."""
    return [path[:n] for n in range(len(path) - 1, 0, -1) if path[n] == "/"]


def tilde(path: str) -> str:
    inner = relative(path, home())
    return path if inner is None else f"~/{inner}".rstrip("/")


def for_shell(path: str) -> str:
    """Write a path as one word of a command, from the home folder on."""
    import shlex

    inner = relative(path, home())
    if not inner:
        return shlex.quote(path)
    return f"~/{shlex.quote(inner)}"


def contained(root: str, name: str) -> str | None:
    """The path of `name` under `root`, unless `..` or a symlink leads it outside or into `.git`."""
    if "\0" in name:
        return None
    path = os.path.normpath(os.path.join(root, name))
    inner = relative(os.path.realpath(path), os.path.realpath(root))
    if inner is None or ".git" in inner.lower().split("/"):
        return None
    return path


def inside(root: str, name: str) -> str:
    path = contained(root, name)
    if path is None:
        raise AccError(f"{name} leads outside {tilde(root)}.", "Nothing was changed.")
    return path


def key(text: str) -> str:
    """A short, safe file name that stands for any path or id."""
    raw = text.encode("utf-8", "backslashreplace")
    readable = "".join(c for c in os.path.basename(text)[-40:] if c.isascii() and (c.isalnum() or c == "-"))
    return f"{readable}-{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"


def store_key(root: str) -> str:
    return key(os.path.realpath(root))
