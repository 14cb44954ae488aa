"""Keep the import paths and names of earlier releases working after a module or a name has moved.

Type checkers and editors do not see the old paths, so the project's own code cannot use them by mistake.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


def keep_importable(modules: Mapping[str, str], names: Mapping[str, str]) -> None:
    """Make each old module and each old name give the very object that replaced it.

    Both tables lead from a released dotted path to the present one. Nothing is imported until it is asked for.
    """
    # It goes first, or a moved package's files would be found by path and run a second time under their old names.
    sys.meta_path.insert(0, _Finder(modules, names))


def load_on_first_use(package: str, names: Mapping[str, str]) -> Callable[[str], object]:
    """Return a module `__getattr__` that imports each of these names, by its dotted path, when it is asked for."""

    def load(name: str) -> object:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return _load_name(names[name])

    return load


def _load_name(path: str) -> object:
    """Import and return the object or the module that a dotted path names."""
    module, _, name = path.rpartition(".")
    return getattr(__import__(module, fromlist=[name]), name)


class _Finder:
    """Takes over the import of a module that has moved, or that has lost a name."""

    def __init__(self, modules: Mapping[str, str], names: Mapping[str, str]) -> None:
        self._modules = modules
        self._lost_names: dict[str, dict[str, str]] = {}
        # A module that has moved is a lost name of its package too, for `from package import module`.
        for old_path, new_path in (*modules.items(), *names.items()):
            old_module, _, name = old_path.rpartition(".")
            present_module = modules.get(old_module, old_module)
            if new_path != f"{present_module}.{name}":
                self._lost_names.setdefault(present_module, {})[name] = new_path

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self._modules:
            # Its base class, importlib.abc.Loader, would take longer to import than all the rest of the package.
            return ModuleSpec(name, _MovedModuleLoader(self._modules[name]))  # type: ignore[arg-type]
        if name not in self._lost_names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _LostNamesLoader(name, spec.origin, self._lost_names[name])
        return spec


class _MovedModuleLoader:
    """Gives the new module itself, so that `isinstance`, patching and pickles work by either path."""

    def __init__(self, new_path: str) -> None:
        self._new_path = new_path

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make an empty module, which `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._new_path)


class _LostNamesLoader(SourceFileLoader):
    """Loads a module as usual, and lets it answer for the names that it once defined."""

    def __init__(self, name: str, file: str, lost_names: Mapping[str, str]) -> None:
        super().__init__(name, file)
        self._lost_names = lost_names

    def exec_module(self, module: ModuleType) -> None:
        load = load_on_first_use(self.name, self._lost_names)

        def find_lost_name(name: str) -> object:
            if name == "__all__":  # `from module import *` asks for it.
                return [each for each in (*vars(module), *self._lost_names) if not each.startswith("_")]
            return load(name)

        vars(module)["__getattr__"] = find_lost_name
        super().exec_module(module)
