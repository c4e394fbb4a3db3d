"""Keep the names of earlier releases importable, by the table in `names.py`. Our own code uses none of them."""

from __future__ import annotations

import sys

from acc_hooks.released import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_PREFIX = "acc_hooks."


def _load(address: str) -> Any:
    """A module, or with `:name`, something in it."""
    from importlib import import_module

    module, _, name = address.partition(":")
    found = import_module(_PREFIX + module)
    return getattr(found, name) if name else found


class _Successor:
    """A released method. It is looked up when it is used, so that a hook never loads the shims."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> Any:
        function = _load(self.name) if ":" in self.name else getattr(owner, self.name)
        return function.__get__(instance, owner)


def _add_old_names(module: ModuleType) -> None:
    path = module.__name__.removeprefix(_PREFIX)
    moved = names.MOVED.get(path, {})

    def public_names() -> list[str]:
        present = vars(module)
        if path in names.MODULES:
            present = vars(_load(names.MODULES[path]))
        return sorted(name for name in {*present, *moved} if not name.startswith("_"))

    def find(name: str) -> Any:
        if name == "__all__":  # for `import *`
            return public_names()
        if name in moved:
            return _load(moved[name])
        if path in names.MODULES and not name.startswith("__"):
            return getattr(_load(names.MODULES[path]), name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = find
    vars(module)["__dir__"] = lambda: [*{*vars(module), *public_names()}]
    for address, new_name in names.METHODS.get(path, {}).items():
        class_name, old_name = address.split(".")
        owner = getattr(module, class_name)
        setattr(owner, old_name, _Successor(new_name))


class _Loader:
    """Runs a module's own loader, if it still has one, and then adds the old names."""

    def __init__(self, own: Any) -> None:
        self.own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self.own, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self.own:
            self.own.exec_module(module)
        _add_old_names(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        inner = name.removeprefix(_PREFIX)
        if inner in names.MODULES:
            from importlib.machinery import ModuleSpec

            spec = ModuleSpec(name, None)
        elif inner in names.MOVED or inner in names.METHODS:
            found = (other.find_spec(name, path) for other in sys.meta_path if other is not self)
            spec = next(filter(None, found))
        else:
            return None
        loader: Any = _Loader(spec.loader)
        spec.loader = loader
        return spec


def keep_importable() -> None:
    sys.meta_path.insert(0, _Finder())
