"""Ways to put the shim's functions in place of those of Python and pygame."""

from __future__ import annotations

import ctypes
import functools
import gc
import sys
from types import FunctionType, ModuleType
from typing import Any, Callable

_import_hooks: dict[str, Callable[[Any], None]] = {}


def unbinding(function: Callable[..., Any]) -> Callable[..., Any]:
    """As a built-in function, the result does not become a method when a class holds it."""
    if sys.version_info >= (3, 10):
        return staticmethod(function)
    return functools.partial(function)


def replace(owner: Any, **new: object) -> None:
    """Sets those of the attributes that `owner` has, so the game finds no more than its own version of pygame offers."""
    for name, value in new.items():
        if hasattr(owner, name):
            setattr(owner, name, unbinding(value) if isinstance(owner, ModuleType) and type(value) is FunctionType else value)


def replace_methods(builtin_type: type, **new: object) -> None:
    """As `replace`, for a type written in C. Unlike a subclass, this leaves `isinstance` and pickles as they were."""
    members = gc.get_referents(vars(builtin_type))[0]
    members.update({name: value for name, value in new.items() if name in members})
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(builtin_type))


def constant(value: object) -> Callable[..., Any]:
    return lambda *_, **__: value


def when_imported(name: str, hook: Callable[[Any], None]) -> None:
    """Patches a module without making every game wait for its import."""
    if name in sys.modules:
        hook(sys.modules[name])
    else:
        _import_hooks[name] = hook


def add_import_hook(name: str, loader: Any) -> None:
    """Has the loader of a module run its hook, if there is one."""
    hook = _import_hooks.get(name)
    if hook:
        execute = loader.exec_module

        def execute_and_patch(module: object) -> None:
            execute(module)
            hook(module)

        loader.exec_module = execute_and_patch
