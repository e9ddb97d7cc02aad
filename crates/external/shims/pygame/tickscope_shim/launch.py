"""What this worker was started with, and the two things about it that change."""

import os
import sys

ARGUMENTS = sys.argv[1:]
SCRIPT = os.path.abspath(ARGUMENTS[0])
GAME_FOLDER = os.path.dirname(os.path.realpath(SCRIPT))
HOME = os.path.abspath(os.path.expanduser("~"))
SEED = int(os.environ.get("TICKSCOPE_SEED", "0"))
CONFIG = os.environ.get("TICKSCOPE_CONFIG", "")
SAVES = os.path.abspath(os.environ["TICKSCOPE_SAVES"])
HAS_WINDOW = os.environ.get("TICKSCOPE_WORKER") in ("live", "paused")

# Live and not paused: only then may the game be heard, or reach anything outside.
is_playing = os.environ.get("TICKSCOPE_WORKER") == "live"
# Holds all that the game writes. A fork gets another.
folder = os.path.abspath(os.environ["TICKSCOPE_FOLDER"])


def is_under(path: str, parent: str) -> bool:
    """Whether an absolute path is `parent` or inside it."""
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(parent.rstrip(os.sep) + os.sep))
