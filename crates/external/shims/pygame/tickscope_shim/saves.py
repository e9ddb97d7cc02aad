"""The run's saves: copies of the player's files, as they were when the run first looked at them.

`home/.game/best` is a copy of `~/.game/best`, and `game/…` is beside the script. An empty file whose name ends in
`.absent` or `.folder` says that there was nothing, or a folder. One that ends in `.listing` holds a folder's names.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import stat
import sys
from os import listdir as real_listdir
from os import mkdir as real_mkdir
from os import replace as real_replace
from os import stat as real_stat
from typing import Callable

from . import launch, link, sources
from .launch import is_under

_real_open = open

_LARGEST = 4 << 20
_SAVE_NAME = re.compile(r"save|score|settings|prefs|preferences|progress|options", re.IGNORECASE)
_ASSET = re.compile(
    r"\.(py[cw]?|so|dll|png|jpe?g|gif|bmp|tga|webp|svg|wav|ogg|mp3|flac|opus|mid|xm|mod|[ot]tf|ttc|tmx|tsx)$", re.IGNORECASE
)
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|api.?key|cookies|keyring|keychain|(^|/)(auth\b|id_[a-z0-9]+$)|\.(pem|key|p12|pfx|kdbx)$"
    r"|(^|/)[._](ssh|gnupg|aws|azure|kube|docker|netrc|npmrc|pypirc|pgpass|env)\b",
    re.IGNORECASE,
)
_SECRET_CONTENT = re.compile(
    rb"PRIVATE KEY-----|(token|secret|passw(or)?d|api.?key)[\"']?\s*[:=]\s*[\"']?[A-Za-z_0-9+/-]*[A-Za-z_][^\s\"',]{5,}", re.IGNORECASE
)

# Where systems keep a user's files. Each is named as if it were in its usual place.
_USER_FOLDERS = {
    "XDG_CONFIG_HOME": "home/.config",
    "XDG_DATA_HOME": "home/.local/share",
    "XDG_STATE_HOME": "home/.local/state",
    "XDG_CACHE_HOME": "home/.cache",
    "APPDATA": "home/AppData/Roaming",
    "LOCALAPPDATA": "home/AppData/Local",
}
_HOMES = [(os.path.abspath(os.environ[key]), name) for key, name in _USER_FOLDERS.items() if os.environ.get(key)] + [(launch.HOME, "home")]
_PYTHON = [
    folder
    for folder in (sys.prefix, sys.base_prefix, *sources.LIBRARIES)
    if not is_under(launch.GAME_FOLDER, folder) and not is_under(launch.HOME, folder)
]

_listed: set[str] = set()


def kind_of(path: str) -> str:
    """What is really there: `file`, `folder`, `absent` or `other`."""
    try:
        mode = real_stat(path).st_mode
    except (OSError, ValueError):
        return "absent"
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"


def make_folders(path: str) -> None:
    if kind_of(path) == "absent":
        make_folders(os.path.dirname(path))
        with contextlib.suppress(FileExistsError):
            real_mkdir(path)


def read(path: str) -> bytes:
    with _real_open(path, "rb") as file:
        return file.read()


def _project_folder() -> str:
    """The script may be in `src`, beside the folder of its levels."""
    folder = launch.GAME_FOLDER
    for _ in range(3):
        if is_under(launch.HOME, folder):
            break
        if any(kind_of(os.path.join(folder, mark)) != "absent" for mark in (".git", "pyproject.toml", "setup.py", "requirements.txt")):
            return folder
        folder = os.path.dirname(folder)
    return launch.GAME_FOLDER


_PROJECT = _project_folder()


def _name(path: str) -> str | None:
    """The name that a save at this path would have, or None if there can be none."""
    if _ASSET.search(path) or any(is_under(path, folder) or is_under(folder, path) for folder in _PYTHON):
        return None
    name = None
    for folder, prefix in _HOMES:
        if is_under(path, folder):
            name = prefix + path[len(folder.rstrip(os.sep)) :].replace(os.sep, "/")
            is_hidden = name.startswith(("home/.", "home/AppData/", "home/Library/"))
            if is_under(folder, _PROJECT) and is_hidden:
                return None if _SECRET_NAME.search(name) else name
            break
    if is_under(path, _PROJECT):
        name = "game/" + os.path.relpath(path, launch.GAME_FOLDER).replace(os.sep, "/").replace("..", "parent")
    if name is None or is_under(launch.GAME_FOLDER, path) or name == "home" or "-packages/" in name or _SECRET_NAME.search(name):
        return None
    return name


def _path(name: str) -> str:
    return os.path.join(launch.SAVES, *name.split("/"))


def _use(name: str) -> str:
    if name not in _listed:
        _listed.add(name)
        link.new_saves.append(name)
    return _path(name)


def remember(name: str, produce: Callable[[], bytes]) -> bytes:
    """The content of a save, which is made if no worker of this run has made it."""
    path = _path(name)
    if kind_of(path) == "absent":
        make_folders(os.path.dirname(path))
        # Other workers must never see half of it.
        draft = os.path.join(launch.SAVES, f".draft-{os.getpid()}")
        with _real_open(draft, "wb") as file:
            file.write(produce())
        real_replace(draft, path)
    return read(_use(name))


def find(path: str, is_written: bool = False) -> tuple[str, str] | None:
    """If the path is a save, its kind and the path of its copy."""
    name = _name(path)
    if name is None:
        return None
    for kind, suffix in (("file", ""), ("absent", ".absent"), ("folder", ".folder")):
        if kind_of(_path(name + suffix)) == "file":
            return kind, _use(name + suffix)
    if name.startswith("game/") and not is_written and not _SAVE_NAME.search(name):
        return None
    kind = kind_of(path)
    if kind == "other" or (kind == "file" and real_stat(path).st_size > _LARGEST):
        return None
    content = read(path) if kind == "file" else b""
    if _SECRET_CONTENT.search(content):
        return None
    name += "" if kind == "file" else f".{kind}"
    remember(name, lambda: content)
    return kind, _path(name)


def list_folder(path: str) -> list[str]:
    """The names in a folder that `find` has found."""

    def list_real() -> bytes:
        return json.dumps(sorted(real_listdir(path)) if kind_of(path) == "folder" else []).encode()

    return [str(name) for name in json.loads(remember(f"{_name(path)}.listing", list_real))]
