"""An export's subtitles, as one run of texts that never overlap, which is what a movie can hold."""

from bisect import bisect_right
from fractions import Fraction

from server.exports.plan import Plan
from server.exports.srt import shown_captions


class Subtitles:
    def __init__(self, plan: Plan) -> None:
        captions = [(start, end, text) for start, end, text in shown_captions(plan) if end > start]
        # Each text, and the millisecond at which it begins.
        self.changes = [
            (ms, "\n".join(text for start, end, text in captions if start <= ms < end))
            for ms in sorted({0}.union(*(caption[:2] for caption in captions)))
        ]

    def at(self, seconds: Fraction) -> str:
        following = bisect_right(self.changes, int(1000 * seconds), key=lambda change: change[0])
        return self.changes[following - 1][1]
