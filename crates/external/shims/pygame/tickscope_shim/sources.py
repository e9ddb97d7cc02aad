"""Finds the game's own modules as they are imported, and compiles them with the shim's hooks."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, Iterator, Sequence

from . import launch, patching
from .launch import is_under

_PACKAGE_FOLDER = re.compile(r"[\\/](site|dist)-packages[\\/]")
LIBRARIES = [os.path.dirname(os.__file__), os.path.dirname(__file__)]

_HABITS = {
    "polls mouse buttons": rb"mouse\.get_(just_)?pressed",
    "deletes attributes": rb"del\s.*\.\w+\s*([,;#)]|$)|delattr|__dict__|vars\(",
    "replaces classes": rb"__(class|dict)__(\s*=[^=]|[\"'])",
}
_LOOPS = (ast.While, ast.For)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Source:
    """One of the game's modules, and how it binds its global names."""

    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self.path = path
        self.globals: dict[str, Any] = {}
        self.assigned: set[str] = set()
        # Assigned in a loop or through `global`, so not constant whatever their case.
        self.variables: set[str] = set()
        self.imported: set[str] = set()
        self.functions: set[str] = set()
        self.classes: set[str] = set()
        # Upper-case names, with the values that they were given.
        self.constants: dict[str, object] = {}


modules: dict[str, Source] = {}
paths: set[str] = set()
# Every global, attribute and module that the game's code names.
names: set[str] = set()
# Those of `_HABITS` that its text shows.
habits: set[str] = set()


def _is_game_file(path: str) -> bool:
    path = os.path.abspath(path)
    if is_under(path, launch.GAME_FOLDER):
        inner_libraries = [library for library in LIBRARIES if is_under(library, launch.GAME_FOLDER)]
        return not _PACKAGE_FOLDER.search(path, len(launch.GAME_FOLDER)) and not any(is_under(path, lib) for lib in inner_libraries)
    return not _PACKAGE_FOLDER.search(path) and not any(is_under(path, library) for library in LIBRARIES)


def _blocks(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for field in ("body", "orelse", "finalbody"):
        yield getattr(statement, field, [])
    for clause in getattr(statement, "handlers", None) or getattr(statement, "cases", ()):
        yield clause.body


def _declared_global(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.Global):
        yield from statement.names
    for block in _blocks(statement):
        for inner in block:
            yield from _declared_global(inner)


def _stored_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.AnnAssign) and statement.value is None:
        return []
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", ast.Pass())]
    nodes = (node for target in targets for node in ast.walk(target))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _hook(after: ast.stmt, function: str, *arguments: object) -> ast.stmt:
    call = ast.parse(f"{function}(*{arguments!r})").body[0]
    for node in ast.walk(call):
        ast.copy_location(node, after)
    return call


def _scan(source: Source, block: list[ast.stmt], is_in_loop: bool) -> None:
    """Notes the names that a block at the top level binds, and adds a hook after each constant, class and `import *`."""
    hooked = []
    for statement in block:
        hooked.append(statement)
        if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
            source.variables.update(_declared_global(statement))
            if isinstance(statement, ast.ClassDef):
                source.classes.add(statement.name)
                hooked.append(_hook(statement, "__tickscope_class__", source.name, statement.name))
            else:
                source.functions.add(statement.name)
        elif isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
            hooked.append(_hook(statement, "__tickscope_star__", source.name, "." * statement.level + (statement.module or "")))
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            source.imported.update((alias.asname or alias.name).partition(".")[0] for alias in statement.names)
        else:
            is_repeated = is_in_loop or isinstance(statement, _LOOPS)
            for name in _stored_names(statement):
                (source.variables if is_repeated else source.assigned).add(name)
                if name.isupper() and not is_repeated:
                    hooked.append(_hook(statement, "__tickscope_constant__", source.name, name))
            for inner in _blocks(statement):
                _scan(source, inner, is_repeated)
    block[:] = hooked


def _note_star_import(importer: str, name: str) -> None:
    source = modules[importer]
    members = vars(sys.modules[importlib.util.resolve_name(name, source.globals.get("__package__"))])
    source.imported.update(members.get("__all__") or (member for member in members if not member.startswith("_")))


def _note_names(code: CodeType) -> None:
    names.update(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            _note_names(inner)


class GameLoader(SourceFileLoader):
    """Never uses a `__pycache__`, whose code lacks the hooks."""

    def exec_module(self, module: ModuleType) -> None:
        source = modules[self.name] = Source(self.name, self.path)
        source.globals = vars(module)
        paths.add(self.path)
        text = self.get_data(self.path)
        tree = compile(text, self.path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        assert isinstance(tree, ast.Module)
        _scan(source, tree.body, is_in_loop=False)
        source.assigned |= source.variables
        code = compile(tree, self.path, "exec", dont_inherit=True)
        _note_names(code)
        habits.update(habit for habit, pattern in _HABITS.items() if re.search(pattern, text, re.MULTILINE))
        exec(code, source.globals)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader and _is_game_file(spec.origin):
            spec.loader = GameLoader(name, spec.origin)
        elif spec:
            patching.add_import_hook(name, spec.loader)
        return spec


def is_game_class(kind: type) -> bool:
    return type.__getattribute__(kind, "__module__") in modules


def install() -> None:
    vars(builtins)["__tickscope_star__"] = _note_star_import
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
