"""What a line asks of the lips, breath, head and brows, as plain data. Times are stage seconds."""

import random

from msgspec import Struct

BREATH_GAP_S = 0.22  # a silence that is long enough to breathe in
FULL_BREATH_S, QUICKEST_BREATH_S = 0.6, 0.1
# An accent is mostly a nod. Some go up instead, and the strong ones take the brows with them.
UPWARD_SHARE, SIDEWAYS_SPREAD, SIZE_SPREAD = 0.22, 0.55, 0.25
BROWS_CHANCE_BY_STRENGTH = 0.95


class Lips(Struct):
    start_s: float  # of the curves, which begin before the sound
    end_s: float
    rate: float  # rows a second
    rows: bytes  # each has a byte for every lip channel of Talk


class Phrase(Struct):
    """What is said on one breath, and the slight new pose that the head takes for it, from -1 to 1."""

    breath_s: float  # when the breath in begins
    start_s: float
    end_s: float
    turn: float
    tilt: float
    asks: bool = False
    swell: float = 0.0


class HeadAccent(Struct):
    """An accent of the head and brows, from -1 to 1."""

    at_s: float
    nod: float
    turn: float
    tilt: float
    brows: float


class TalkPlan(Struct):
    lips: list[Lips] = []
    phrases: list[Phrase] = []
    accents: list[HeadAccent] = []

    def add_sound(self, start_s: float, end_s: float, now_s: float, dice: random.Random) -> None:
        """It lengthens the last phrase or, if there is time to breathe, starts another."""
        last = self.phrases[-1] if self.phrases else None
        if last and start_s - last.end_s < BREATH_GAP_S:
            last.end_s = end_s
            return
        earliest_s = max(now_s, last.end_s) if last else now_s
        breath_s = min(max(start_s - FULL_BREATH_S, earliest_s), start_s - QUICKEST_BREATH_S)
        self.phrases.append(Phrase(breath_s, start_s, end_s, dice.uniform(-1, 1), dice.uniform(-1, 1)))

    def add_accent(self, at_s: float, strength: float, dice: random.Random) -> None:
        size = strength * dice.lognormvariate(0, SIZE_SPREAD)
        upward = strength < 1 and dice.random() < UPWARD_SHARE
        turn, tilt = (size * dice.gauss(0, SIDEWAYS_SPREAD) for _ in range(2))
        brows = strength if dice.random() < BROWS_CHANCE_BY_STRENGTH * strength else 0.0
        self.accents.append(HeadAccent(at_s, -0.7 * size if upward else size, turn, tilt, brows))

    def forget(self, before_s: float) -> None:
        self.lips = [lips for lips in self.lips if lips.end_s > before_s]
        self.accents = [accent for accent in self.accents if accent.at_s > before_s]
        self.phrases = [phrase for phrase in self.phrases if phrase.end_s > before_s]
