"""Seeds every generator that would have seeded itself. `os.urandom` and `secrets` stay real."""

from __future__ import annotations

import random
from typing import Any

from . import launch
from .patching import replace, when_imported

_seed = random.Random.seed
_seeds = random.Random(f"seeds {launch.SEED}")


def _seed_from_run(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, _seeds.getrandbits(64) if a is None else a, version)


def _pin_uuid(uuid: Any) -> None:
    source = random.Random(f"uuid {launch.SEED}")
    uuid.uuid4 = lambda: uuid.UUID(int=source.getrandbits(128), version=4)


def _pin_numpy(numpy_random: Any) -> None:
    # All of numpy's generators take their entropy from this function.
    replace(numpy_random.bit_generator, randbits=random.Random(f"numpy {launch.SEED}").getrandbits)
    numpy_random.seed()


def install() -> None:
    random.seed(launch.SEED)
    replace(random.Random, seed=_seed_from_run)
    replace(random, seed=vars(random)["_inst"].seed)
    when_imported("uuid", _pin_uuid)
    when_imported("numpy.random", _pin_numpy)
