"""An export's subtitles, as one run of texts that never overlap, which is what a movie can hold."""

from bisect import bisect_right
from fractions import Fraction

import av

from server.exports.plan import Plan
from server.exports.srt import write_srt


class Subtitles:
    def __init__(self, plan: Plan) -> None:
        self.changes: list[tuple[int, str]] = [(0, "")]  # each text, and the millisecond at which it begins
        write_srt(plan)
        with av.open(plan.folder / "take.srt", format="srt") as file:
            edges = [
                (ms, begins, number, bytes(packet).decode())
                for number, packet in enumerate(file.demux())
                if packet.pts is not None and packet.duration
                for ms, begins in ((packet.pts, True), (packet.pts + packet.duration, False))
            ]
        shown: dict[int, str] = {}
        for ms, begins, number, text in sorted(edges):
            if begins:
                shown[number] = text
            else:
                del shown[number]
            if self.changes[-1][0] == ms:
                self.changes.pop()
            self.changes.append((ms, "\n".join(shown.values())))

    def at(self, seconds: Fraction) -> str:
        return self.changes[
            bisect_right(self.changes, int(1000 * seconds), key=lambda change: change[0]) - 1
        ][1]
