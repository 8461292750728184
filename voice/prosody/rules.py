"""The table of rules in `data/prosody.toml`."""

from msgspec import Struct

from common.tables import read_table
from voice.orders import Tone
from voice.sounds import DATA


class Rule(Struct, forbid_unknown_fields=True):
    weights: tuple[float, float, float]
    within: tuple[float, float]
    offset: float = 0.0

    def __call__(self, tone: Tone) -> float:
        activation, evaluation, power = self.weights
        value = self.offset + activation * tone.activation + evaluation * tone.evaluation + power * tone.power
        return max(self.within[0], min(self.within[1], value))


class ProsodyRules(Struct, forbid_unknown_fields=True):
    pitch: Rule
    range: Rule
    pace: Rule
    prominence: Rule
    sonorant_length: Rule
    obstruent_length: Rule
    loudness_db: Rule
    ending_st: Rule
    brightness_db: Rule
    tremor_st: Rule
    crack_st: Rule


class Accents(Struct, forbid_unknown_fields=True):
    pitch_st: float
    loudness_db: float
    fall_below: float
    alternate_above: float


class Emphasis(Struct, forbid_unknown_fields=True):
    pitch_st: float
    peak_st: float
    loudness_db: float
    length: float
    range_after: float


class Endings(Struct, forbid_unknown_fields=True):
    seconds: float
    question_st: float
    open_question_st: float


class _Prosody(Struct, forbid_unknown_fields=True):
    rules: ProsodyRules
    accents: Accents
    emphasis: Emphasis
    endings: Endings


_TABLE = read_table(DATA / "prosody.toml", _Prosody)
RULES, ACCENTS, EMPHASIS, ENDINGS = _TABLE.rules, _TABLE.accents, _TABLE.emphasis, _TABLE.endings
