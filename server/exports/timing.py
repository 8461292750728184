"""Exact frame rates, and SMPTE timecode."""

import re
from fractions import Fraction
from typing import NamedTuple

from timecode.timecode import Timecode

from server.exports.errors import ExportError

NTSC = Fraction(1000, 1001)
NTSC_RATES = [whole * NTSC for whole in (24, 30, 48, 60, 96, 120, 240)]
NTSC_ROUNDING = 0.005  # people write 24000/1001 as 23.976 or 23.98
LOWEST_FPS, HIGHEST_FPS = 1, 1000


def parse_fps(text: str) -> Fraction:
    if re.fullmatch(r"\d{1,9}(\.\d{0,18}|/[1-9]\d{0,8})?", text.strip()):
        fps = Fraction(text)
        if LOWEST_FPS <= fps <= HIGHEST_FPS:
            return next((exact for exact in NTSC_RATES if abs(fps - exact) < NTSC_ROUNDING), fps)
    raise ExportError(
        f"--fps must be from {LOWEST_FPS} to {HIGHEST_FPS}, such as 24, 29.97 or 30000/1001, not {text}."
    )


class Clock(NamedTuple):
    """Numbers an export's frames from its start timecode."""

    fps: Fraction
    drop_frame: bool
    first_frame: int  # counted from 00:00:00:00

    def timecode(self, frame: int) -> str:
        """Of a frame of the export, the first of which is 0."""
        count = self.first_frame + frame + 1  # the library counts from one
        return str(Timecode(self.fps, frames=count, force_non_drop_frame=not self.drop_frame))


def start_clock(fps: Fraction, timecode: str, may_drop_frames: bool) -> Clock:
    fields = re.fullmatch(r"(\d\d):(\d\d):(\d\d)[:;](\d{2,3})", timecode)
    if not fields:
        raise ExportError(f"--timecode takes HH:MM:SS:FF, such as 01:00:00:00, not {timecode}.")
    start = Timecode(fps, timecode, force_non_drop_frame=not may_drop_frames)
    clock = Clock(fps, start.drop_frame, start.frame_number)
    # A label that is out of range, or that drop-frame skips, comes back as another.
    if [start.hrs, start.mins, start.secs, start.frs] != [int(field) for field in fields.groups()]:
        rate = f"{float(fps):.5g} fps{' drop-frame' if clock.drop_frame else ''}"
        raise ExportError(f"There is no timecode {timecode} at {rate}. There is {clock.timecode(0)}.")
    return clock
