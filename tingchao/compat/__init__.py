"""Keeps released Python names importable from where they were. The project itself uses none.

`moved.toml` says where each is now. A package whose names have moved imports this one, which
makes Python's importer follow that table. Nothing is loaded until a program asks for it.
"""

import sys
import tomllib
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

_TABLE = tomllib.loads(Path(__file__).with_name("moved.toml").read_text(encoding="utf-8"))
_MODULES: dict[str, str] = _TABLE["modules"]
_NAMES: dict[str, dict[str, list[str]]] = _TABLE["names"]


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in _MODULES:
            return ModuleSpec(name, _MovedModule())
        if name in _NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _ModuleWithMovedNames(name, spec.origin)
            return spec
        return None


class _MovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        # The very module and not a copy, so that setting one of its constants still has effect.
        sys.modules[module.__name__] = import_module(_MODULES[module.__name__])


class _ModuleWithMovedNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        homes = {name: home for home, names in _NAMES[self.name].items() for name in names}

        def moved(name: str) -> object:
            if name not in homes:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            return getattr(import_module(homes[name]), name)

        vars(module)["__getattr__"] = moved


sys.meta_path.insert(0, _Finder())
