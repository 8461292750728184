"""Compile the tick once, and keep it in the user's cache."""

import hashlib
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

from motion.core.compiled import COMPILE_OPTIONS, KERNELS
from server.stage.frame import POSE
from server.stage.set.pieces import Scenery
from server.stage.tick import Actor, Workspace, step_actors

ROOT = Path(__file__).parent.parent.parent
KERNEL_SOURCES = (
    "affect/emotions.py",
    "affect/state.py",
    "affect/temperament.py",
    "motion/**/*.py",
    "server/stage/tick.py",
    "server/stage/manner.py",
    "server/stage/set/pieces.py",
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
def _dispatcher() -> Any:
    config: Any = numba.config
    users_choice = config.CACHE_DIR
    builds = Path(users_choice or platformdirs.user_cache_path("offbook")) / "offbook-kernels"
    for build in builds.glob("*"):
        if build.name != kernel_hash() and time.time() - build.stat().st_mtime > KEEP_OLD_BUILDS_S:
            shutil.rmtree(build, ignore_errors=True)
    config.CACHE_DIR = str(builds / kernel_hash())
    try:
        return numba.njit(cache=True, nogil=True, **COMPILE_OPTIONS)(_filed_under(builds / kernel_hash()))
    finally:
        config.CACHE_DIR = users_choice


def _filed_under(build: Path) -> FunctionType:
    """`step_actors`, as if its source were in `build`.

    Numba keys its cache by that file's path and date, so each copy of Offbook would compile its own.
    """
    build.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (build / "tick.py").touch(exist_ok=False)
    return FunctionType(
        step_actors.__code__.replace(co_filename=str(build / "tick.py")), step_actors.__globals__
    )


class _Progress(event.Listener):
    def __init__(self, report: Callable[[float], None]) -> None:
        self.report, self.waiting = report, set(KERNELS)

    def on_start(self, compiling: Any) -> None:
        self.report(1 - len(self.waiting) / len(KERNELS))

    def on_end(self, compiled: Any) -> None:
        self.waiting.discard(compiled.data["dispatcher"].py_func)


def compiled_tick(report: Callable[[float], None] = lambda share: None) -> Callable[..., int]:
    """`step_actors` as machine code. If it has to be compiled, `report` hears the share that is done."""
    tick = _dispatcher()
    if not tick.signatures:
        with event.install_listener("numba:compile", _Progress(report)):
            nobody = np.zeros(0, np.int64)
            workspace, scenery = np.zeros(1, Workspace.dtype), np.zeros(1, Scenery.dtype)
            tick(np.zeros(0, Actor.dtype), nobody, workspace, scenery, np.zeros(0, POSE), 0.0)
    return cast(Callable[..., int], tick)
