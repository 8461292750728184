"""From what an actor shows to how it sounds."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from common.tables import read_table
from voice.orders import Tone
from voice.sounds import DATA


class _Tones(Struct, forbid_unknown_fields=True):
    mood_share: float
    step: float
    emotions: dict[str, tuple[float, float, float]]


TONES = read_table(DATA / "tones.toml", _Tones)


def tone_of(mood: Sequence[float], emotions: Mapping[str, float]) -> Tone:
    """`mood` is pleasure, arousal and dominance, and `emotions` gives shown intensities from 0 to 1."""
    pleasure, arousal, dominance = mood
    shown = [(TONES.emotions[name], intensity) for name, intensity in emotions.items() if intensity > 0]
    strongest = min(1.0, max((intensity for _, intensity in shown), default=0.0))
    # Weighting by the square lets the strongest emotion lead, where a plain mean would blur them all.
    weight = sum(intensity**2 for _, intensity in shown) or 1.0
    axes = []
    for axis, background in enumerate((arousal, pleasure, dominance)):
        felt = sum(point[axis] * intensity**2 for point, intensity in shown) / weight
        value = strongest * felt + (1 - strongest) * TONES.mood_share * background
        axes.append(round(round(max(-1.0, min(1.0, value)) / TONES.step) * TONES.step, 3))
    return Tone(*axes)
