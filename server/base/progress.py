"""Slow work deep within a reader can show its progress, without each caller handing it the means."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Bar = AbstractContextManager[Callable[[float], None]]  # which is told the share that is done

_make_bar: ContextVar[Callable[[str], Bar] | None] = ContextVar("make_bar", default=None)


@contextmanager
def showing_progress(make_bar: Callable[[str], Bar]) -> Iterator[None]:
    before = _make_bar.set(make_bar)
    try:
        yield
    finally:
        _make_bar.reset(before)


def progress_of(label: str) -> Bar:
    make_bar = _make_bar.get()
    return make_bar(label) if make_bar else nullcontext(lambda share: None)
