"""How fast each sender may send cues, so that a runaway loop in one does not crowd out the rest."""

import time
from collections.abc import Callable, Hashable

from cachetools import TTLCache

CUES_PER_S, BURST_CUES = 5000, 50_000
MAX_SENDERS = 4096


class RateLimits:
    def __init__(self, clock_s: Callable[[], float] = time.monotonic) -> None:
        self._clock_s = clock_s
        # When each sender will have its whole burst again.
        self._whole_at_s: TTLCache[Hashable, float] = TTLCache(MAX_SENDERS, BURST_CUES / CUES_PER_S, clock_s)

    def spend(self, sender: Hashable, cue_count: int) -> bool:
        """Whether it had that many left. A refusal costs nothing."""
        now_s = self._clock_s()
        whole_at_s = max(self._whole_at_s.get(sender, now_s), now_s) + cue_count / CUES_PER_S
        if allowed := whole_at_s - now_s <= BURST_CUES / CUES_PER_S:
            self._whole_at_s[sender] = whole_at_s
        return allowed
