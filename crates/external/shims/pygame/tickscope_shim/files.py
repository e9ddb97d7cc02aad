"""A copy-on-write overlay over the whole file system. The game names its real paths, and writes only to the worker's folder."""

from __future__ import annotations

import builtins
import contextlib
import errno
import functools
import genericpath
import io
import os
import pathlib
import shutil
import stat
import sys
from types import SimpleNamespace
from typing import Any, Callable, Iterator

from . import launch, outside, saves
from .launch import is_under
from .patching import replace, unbinding, when_imported
from .saves import kind_of

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_DEVICES = {os.devnull, os.path.abspath(os.devnull), "/dev/stdout", "/dev/stderr"}

real = SimpleNamespace(**vars(os))
_real_open = io.open

# SQLite remembers the path of its file, so it cannot follow a fork to another folder.
has_database = False
# The paths that the game has made, changed or removed. The overlay has the truth about each, and about all below it.
_changed: set[str] = set()
_seen: set[str] = set()
# The working folder, if it exists only in the overlay or among the saves.
_imagined_cwd: str | None = None


def _overlay(path: str) -> str:
    drive, rest = os.path.splitdrive(path)
    return os.path.join(launch.folder, "files", drive.strip(":\\").replace(":", ""), rest.lstrip(os.sep))


def _absolute(path: Any) -> str | None:
    """None for what is not the overlay's business, such as a descriptor."""
    if not isinstance(path, (str, bytes, os.PathLike)) or not os.fspath(path):
        return None
    path = os.path.abspath(os.fsdecode(path))
    return None if path in _DEVICES or is_under(path, launch.folder) or is_under(path, launch.SAVES) else path


def _is_changed(path: str) -> bool:
    while _changed and path not in _changed:
        path, child = os.path.split(path)
        if not child:
            return False
    return bool(_changed)


def _error(number: int, path: object) -> OSError:
    return OSError(number, os.strerror(number), os.fspath(path) if isinstance(path, os.PathLike) else path)


def _to_read(path: str) -> str:
    """Where the content of a path is."""
    if _is_changed(path):
        return _overlay(path)
    _seen.add(path)
    kind, copy = saves.find(path) or (None, path)
    if kind == "folder":
        saves.make_folders(_overlay(path))
    return _overlay(path) if kind in ("folder", "absent") else copy


def _to_write(path: str, keeps_content: bool = True) -> str:
    """Makes the overlay the place of a path, with what was there."""
    target = _overlay(path)
    if _is_changed(path):
        return target
    if kind_of(_to_read(os.path.dirname(path))) != "folder":
        raise _error(errno.ENOENT, path)
    if keeps_content or path in _seen:
        saves.find(path, is_written=True)
        source = _to_read(path)
    else:
        source = path if kind_of(path) == "folder" else target
    saves.make_folders(os.path.dirname(target))
    if kind_of(source) == "folder":
        saves.make_folders(target)
        for name in _listdir(path):
            _to_write(os.path.join(path, name))
    elif kind_of(source) == "file":
        write_unguarded(target, saves.read(source))
    _changed.add(path)
    return target


def _redirected(function: Callable[..., Any], locate: Callable[[str], str], path: Any, *arguments: Any, **named: Any) -> Any:
    absolute = _absolute(path) if named.get("dir_fd") is None else None
    if absolute is None:
        return function(path, *arguments, **named)
    try:
        target = locate(absolute)
        return function(path if target == absolute and not _imagined_cwd else target, *arguments, **named)
    except OSError as error:
        # The game sees no path of the worker's.
        raise (_error(error.errno, path) if error.errno else error) from None


def _os_open(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    keeps_content = not flags & os.O_TRUNC or bool(flags & os.O_EXCL) or not flags & os.O_CREAT
    locate = functools.partial(_to_write, keeps_content=keeps_content) if flags & _WRITING else _to_read
    if flags & getattr(os, "O_TMPFILE", -1) == getattr(os, "O_TMPFILE", None):
        path = launch.folder
    return int(_redirected(real.open, locate, path, flags, mode, dir_fd=dir_fd))


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: Any = None,
    errors: Any = None,
    newline: Any = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    # Going through an opener leaves the file its own name. The guard would take that name for the one that is written.
    if opener is None and not isinstance(file, int):
        opener = functools.partial(_os_open, mode=0o666)
    with outside.unguarded():
        return _real_open(file, mode, buffering, encoding, errors, newline, closefd, opener)


def _listdir(path: Any = ".") -> list[Any]:
    """Sorted, since the order would differ between machines."""
    folder = _absolute("." if path is None else path)
    if folder is None:
        return sorted(real.listdir(path))
    names = set(_redirected(real.listdir, _to_read, "." if path is None else path))
    if not _is_changed(folder):
        names = set(saves.list_folder(folder) if saves.find(folder) else map(os.fsdecode, names))
        for child in _changed:
            if os.path.dirname(child) == folder:
                (names.discard if kind_of(_overlay(child)) == "absent" else names.add)(os.path.basename(child))
    return sorted(map(os.fsencode if isinstance(path, bytes) else os.fsdecode, names))


class _Entry:
    """As `os.DirEntry`."""

    def __init__(self, folder: Any, name: Any) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> Any:
        return self.path

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return self.stat().st_ino

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False


class _Scan(contextlib.AbstractContextManager):  # type: ignore[type-arg]
    """As `os.scandir`."""

    def __init__(self, path: Any = ".") -> None:
        self._entries = iter([_Entry("." if path is None else path, name) for name in _listdir(path)])

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __exit__(self, *_: object) -> None:
        pass

    def close(self) -> None:
        pass


def _mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    # Asking first spares the copy of a folder that is there.
    if dir_fd is None and os.path.exists(path):
        raise _error(errno.EEXIST, path)
    _redirected(real.mkdir, _to_write, path, mode, dir_fd=dir_fd)


def _rename(function: Callable[..., None], src: Any, dst: Any, **named: Any) -> None:
    target = _absolute(dst)
    _redirected(function, _to_write, src, _to_write(target) if target else dst, **named)


def _chdir(path: Any) -> None:
    global _imagined_cwd
    folder = _absolute(path)
    if folder and kind_of(folder) != "folder" and os.path.isdir(folder):
        _imagined_cwd = folder
    else:
        real.chdir(folder or path)
        _imagined_cwd = None


def _access(path: Any, mode: int, **named: Any) -> bool:
    return bool(_redirected(real.access, _to_read, path, mode & ~os.W_OK, **named))


def _guard(*paths: Any) -> None:
    """The last line of defence, against ways to write that the overlay does not cover."""
    for path in paths:
        if _absolute(path) is not None:
            raise PermissionError(errno.EACCES, "Tickscope keeps the game from writing here", os.fsdecode(path))


def _pin_sqlite(sqlite: Any) -> None:
    connect = sqlite.connect

    def connect_to_copy(database: Any, *arguments: Any, **named: Any) -> Any:
        global has_database
        name, query = os.fsdecode(database), ""
        if named.get("uri") and name.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            name, query = unquote(urlsplit(name).path), urlsplit(name).query
        if name in ("", ":memory:") or "mode=memory" in query:
            return connect(database, *arguments, **named)
        has_database = True
        copy = _redirected(str, _to_write, name)
        return connect(f"{pathlib.Path(os.path.abspath(copy)).as_uri()}?{query}" if query else copy, *arguments, **named)

    replace(sqlite, connect=connect_to_copy)
    replace(sqlite.dbapi2, connect=connect_to_copy)


def pin_pygame(pygame: Any) -> None:
    def saving(save: Callable[..., None]) -> Callable[..., None]:
        locate = functools.partial(_to_write, keeps_content=False)
        return lambda surface, file, *rest: _redirected(lambda target: save(surface, target, *rest), locate, file)

    def pref_path(org: str, app: str) -> str:
        data = {"win32": os.environ.get("APPDATA"), "darwin": os.path.expanduser("~/Library/Application Support")}
        path = os.path.join(data.get(sys.platform, os.environ.get("XDG_DATA_HOME")) or os.path.expanduser("~/.local/share"), org, app, "")
        os.makedirs(path, exist_ok=True)
        return path

    image, load = pygame.image, pygame.image.load
    replace(
        image,
        save=saving(image.save),
        save_extended=saving(image.save_extended),
        load=lambda file, *rest, **named: load(locate_asset(file), *rest, **named),
    )
    replace(getattr(pygame, "system", None), get_pref_path=pref_path)


def locate_asset(file: Any) -> Any:
    """What to give SDL for a file that the game names, and may have written itself."""
    path = _absolute(file) if not isinstance(file, bytes) else None
    return _overlay(path) if path and _is_changed(path) else file


def write_unguarded(path: str, content: bytes) -> None:
    with outside.unguarded(), _real_open(path, "wb") as file:
        file.write(content)


def _copy_tree(source: str, target: str) -> None:
    saves.make_folders(target)
    for name in real.listdir(source):
        old, new = os.path.join(source, name), os.path.join(target, name)
        if stat.S_ISDIR(real.lstat(old).st_mode):
            _copy_tree(old, new)
        elif kind_of(old) == "file":
            write_unguarded(new, saves.read(old))


def move_to(folder: str) -> None:
    """Goes on in a copy of the overlay."""
    if kind_of(os.path.join(launch.folder, "files")) == "folder":
        _copy_tree(os.path.join(launch.folder, "files"), os.path.join(folder, "files"))
    launch.folder = os.path.abspath(folder)


def install() -> None:
    """Comes before the import of pygame and numpy, so that they keep no reference to a real function."""
    functions: dict[str, Any] = {"open": _os_open, "listdir": _listdir, "scandir": _Scan, "mkdir": _mkdir, "access": _access}
    functions.update(chdir=_chdir, getcwd=lambda: _imagined_cwd or real.getcwd())
    for name in ("stat", "lstat"):
        functions[name] = functools.partial(_redirected, getattr(real, name), _to_read)
    for name in ("remove", "unlink", "rmdir", "chmod", "utime", "truncate"):
        functions[name] = functools.partial(_redirected, getattr(real, name), _to_write)
    for name in ("rename", "replace"):
        functions[name] = functools.partial(_rename, getattr(real, name))
    functions["listxattr"] = lambda *_, **__: []
    functions = {name: unbinding(function) for name, function in functions.items()}
    replace(os, **functions)
    for name in ("stat", "chmod", "utime"):
        os.supports_follow_symlinks.add(functions[name])
    # In some versions of Python, pathlib and glob keep their own references.
    accessor = getattr(pathlib, "_NormalAccessor", None)
    replace(accessor, **{**functions, "open": unbinding(_open) if getattr(accessor, "open", None) is _real_open else functions["open"]})
    replace(getattr(sys.modules.get("glob"), "_StringGlobber", None), scandir=_Scan, lstat=functions["lstat"])
    for module in (builtins, io):
        replace(module, open=_open)
    replace(sys.modules.get("bz2"), _builtin_open=_open)
    # These would go round the overlay: by descriptors, or straight to the system.
    replace(shutil, _use_fd_functions=False, _rmtree_impl=getattr(shutil, "_rmtree_unsafe", None))
    replace(os.path, exists=genericpath.exists, isdir=genericpath.isdir, isfile=genericpath.isfile)
    when_imported("sqlite3", _pin_sqlite)
    when_imported("dbm", lambda dbm: replace(dbm, _names=["dbm.dumb"]))

    outside.guards["open"] = lambda path, mode, flags: _guard(path) if flags & _WRITING else None
    outside.guards["sqlite3.connect"] = lambda path: None if os.fsdecode(path).startswith((":memory:", "file:")) else _guard(path)
    for name in ("remove", "rmdir", "mkdir", "chmod", "chown", "utime", "truncate", "setxattr", "removexattr"):
        outside.guards[f"os.{name}"] = lambda path, *_: _guard(path)
    for name in ("rename", "link", "symlink"):
        outside.guards[f"os.{name}"] = lambda source, target, *_: _guard(source, target)
