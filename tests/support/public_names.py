"""The public Python names of the three packages, and whether a recorded one still works.

A name is public when its module defines it without a leading underscore, or lists it in `__all__`.
"""

import ast
import dis
import importlib
import inspect
import json
from functools import cached_property
from itertools import pairwise
from pathlib import Path

PACKAGES = ("citeproof", "zotero_fulltext", "citeproof_shared")
_EMPTY = inspect.Parameter.empty
_VARIABLE = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def public_modules():
    """Return the file of each public module, by its import path."""
    modules = {}
    for package in PACKAGES:
        folder = Path(importlib.import_module(package).__file__).parent
        for file in sorted(folder.rglob("*.py")):
            parts = file.relative_to(folder.parent).with_suffix("").parts
            if parts[-1] == "__init__":
                parts = parts[:-1]
            if not any(part.startswith("_") for part in parts):
                modules[".".join(parts)] = file
    return modules


def record():
    """Describe every public name, by module."""
    described = {}
    for path, file in public_modules().items():
        module = importlib.import_module(path)
        names = [*_defined_names(ast.parse(file.read_bytes()).body), *vars(module).get("__all__", ())]
        described[path] = {name: describe(getattr(module, name)) for name in names if hasattr(module, name)}
    return described


def _defined_names(statements):
    names = []
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names += [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    return [name for name in names if not name.startswith("_")]


def describe(thing):
    """Describe a function by its parameters, and a class by its parameters and members."""
    if not _is_ours(thing):
        return {}
    if inspect.isclass(thing) and getattr(thing, "model_config", {}).get("defer_build"):
        return {"parameters": "", "members": _members(thing)}  # It has a signature only after its first use.
    if inspect.isclass(thing):
        return {"parameters": _parameters(thing), "members": _members(thing)}
    if inspect.isroutine(inspect.unwrap(thing)):
        return {"parameters": _parameters(thing)}
    return {}


def _is_ours(thing):
    return str(getattr(thing, "__module__", "")).partition(".")[0] in PACKAGES


def _parameters(function):
    """Write the parameters as a signature does: `name`, `optional=`, `*` before those given by keyword."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return ""
    words = []
    for parameter in parameters:
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if parameter.kind not in _VARIABLE:
            words.append(parameter.name if parameter.default is _EMPTY else f"{parameter.name}=")
    return " ".join(words)


def _members(cls):
    """Return the parameters of each method. A field, property or attribute has None."""
    members = {}
    for base in filter(_is_ours, reversed(cls.__mro__)):
        for name in [*vars(base).get("__annotations__", ()), *_instance_attributes(base)]:
            members[name] = None
        for name, value in vars(base).items():
            is_method = inspect.isroutine(value) and not isinstance(value, cached_property)
            members[name] = _parameters(getattr(cls, name)) if is_method and name[0] != "_" else None
    return {name: value for name, value in members.items() if name[0] != "_" and name != "model_config"}


def _instance_attributes(cls):
    """Return the names that the class's methods assign to `self`."""
    names = []
    for method in filter(inspect.isfunction, vars(cls).values()):
        for owner, step in pairwise(dis.get_instructions(method)):
            if step.opname == "STORE_ATTR" and owner.argrepr.endswith("self"):
                names.append(step.argval)
    return names


def breaks(recorded, thing):
    """List the ways in which `thing` would fail a program that was written for its recorded description."""
    present = describe(thing)
    found = _signature_breaks(recorded.get("parameters"), present.get("parameters"))
    for name, parameters in recorded.get("members", {}).items():
        if name not in present.get("members", {}):
            found.append(f"has lost its member {name}")
        else:
            found += [f"{name} {text}" for text in _signature_breaks(parameters, present["members"][name])]
    return found


def _signature_breaks(recorded, present):
    if recorded is None:
        return []
    if present is None:
        return ["can no longer be called"]
    old_positional, old_required, old_names = _parsed(recorded)
    positional, required, names = _parsed(present)
    found = [f"has lost its parameter {name}" for name in sorted(old_names - names)]
    found += [f"now requires {name}" for name in sorted(required - old_required)]
    if positional[: len(old_positional)] != old_positional:
        found.append(f"no longer begins with {', '.join(old_positional)}")
    return found


def _parsed(parameters):
    """Return the positional parameters in order, the required ones, and all of them."""
    positional = parameters.partition("*")[0].replace("=", "").split()
    words = parameters.replace("*", "").split()
    required = {word for word in words if not word.endswith("=")}
    return positional, required, {word.rstrip("=") for word in words}


def write(target):
    """Store the record with one name on a line."""
    modules = []
    for path, names in record().items():
        lines = ",".join(f"\n {json.dumps(name)}: {json.dumps(described)}" for name, described in names.items())
        modules.append(f"{json.dumps(path)}: {{{lines}}}")
    target.write_bytes(("{" + ",\n".join(modules) + "}\n").encode("ascii"))
