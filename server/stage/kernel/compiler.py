"""Compile the tick once, and keep it in the user's cache."""

import hashlib
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

from motion.api import stepping
from motion.clips.store import STORE
from motion.core.compiled import COMPILE_OPTIONS, KERNELS, Function
from motion.world.pieces import Scenery
from server.stage.frame import POSE
from server.stage.kernel.tick import Actor, look_round, move_set, step_actors

ROOT = Path(__file__).parents[3]
KERNEL_SOURCES = (
    "affect/emotions.py",
    "affect/state.py",
    "affect/temperament.py",
    "motion/**/*.py",
    "server/stage/kernel/tick.py",
    "server/stage/kernel/manner.py",
)
KEEP_OLD_BUILDS_S = 14 * 24 * 3600


@cache
def kernel_hash() -> str:
    """Numba would notice a change only in the file of the outermost function, so we hash them all."""
    digest = hashlib.sha256(str(POSE).encode())
    for pattern in KERNEL_SOURCES:
        for path in sorted(ROOT.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _build_folder() -> Path:
    builds = Path(numba.config.CACHE_DIR or platformdirs.user_cache_path("offbook")) / "offbook-kernels"  # type: ignore[attr-defined]
    for build in builds.glob("*"):
        if build.name != kernel_hash() and time.time() - build.stat().st_mtime > KEEP_OLD_BUILDS_S:
            shutil.rmtree(build, ignore_errors=True)
    (build := builds / kernel_hash()).mkdir(parents=True, exist_ok=True)
    return build


def compiled(function: Function, *samples: object, frees_gil: bool = False) -> Function:
    """Machine code for arguments of the samples' types. It may call its own file and `KERNEL_SOURCES`."""
    # Numba keys its cache by the source's path and date, so each copy of Offbook would compile its own.
    config: Any = numba.config
    own_hash = hashlib.sha256(Path(function.__code__.co_filename).read_bytes()).hexdigest()[:8]
    own_hash += "_checked" if config.BOUNDSCHECK else ""  # which Numba's key leaves out
    with suppress(FileExistsError):
        (stand_in := _build_folder() / f"k{own_hash}.py").touch(exist_ok=False)
    code = function.__code__.replace(co_filename=str(stand_in))
    users_choice = config.CACHE_DIR
    config.CACHE_DIR = str(_build_folder())
    try:
        compile_it = numba.njit(cache=True, nogil=frees_gil, **COMPILE_OPTIONS)
        machine_code = compile_it(FunctionType(code, function.__globals__))
    finally:
        config.CACHE_DIR = users_choice
    if not config.DISABLE_JIT:
        machine_code.compile(tuple(map(numba.typeof, samples)))
        machine_code.disable_compile()  # other types would stall a show while they were compiled
    return cast(Function, machine_code)


class Tick(NamedTuple):
    look_round: Callable[..., None]
    step_actors: Callable[..., int]
    move_set: Callable[..., None]


@cache
def _tick() -> Tick:
    actors, slots, poses = np.zeros(0, Actor.dtype), np.zeros(0, np.int64), np.zeros(0, POSE)
    workspace, scenery = np.zeros(0, stepping.Workspace.dtype), np.zeros(0, Scenery.dtype)
    # The short calls keep the GIL, since getting it back can take longer than they do.
    return Tick(
        compiled(look_round, actors, slots, scenery),
        compiled(step_actors, actors, slots, workspace, scenery, STORE.frames, poses, 0.0, frees_gil=True),
        compiled(move_set, actors, scenery, 0.0),
    )


class _Progress(event.Listener):
    def __init__(self, report: Callable[[float], None]) -> None:
        self.report = report
        self.waiting = set(KERNELS)

    def on_start(self, compiling: Any) -> None:
        self.report(1 - len(self.waiting) / len(KERNELS))

    def on_end(self, compiled: Any) -> None:
        self.waiting.discard(compiled.data["dispatcher"].py_func)


def compiled_tick(report: Callable[[float], None] = lambda share: None) -> Tick:
    """If it has to be compiled, `report` hears the share that is done."""
    with event.install_listener("numba:compile", _Progress(report)):
        return _tick()
