"""How closely the final face channels of a real stage keep time with the sound, for each source of speech.

Run with `uv run python -m benchmarks.lip_sync [SHARE]`. Piper's rows need `offbook voices install`,
and people's need the packages in recordings.py, with SHARE as /usr/share.
"""

import base64
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d, uniform_filter1d
from scipy.signal import butter, find_peaks, sosfiltfilt

from benchmarks import recordings
from common.arrays import Floats
from motion.rig.arkit import CHANNEL_INDEX
from server.cues.parsing import parse_cues
from server.stage.stage import Stage
from voice.models import installed_models
from voice.speech import Phoneme, SpeechAudio

LINES = (
    "Maybe my brother put the map back in the blue box.",
    "Bob promised me a proper meal, but the pub was empty.",
    "Somebody must have moved the lamp before supper.",
    "Please remember to buy more paper and some apples.",
    "We both hoped that the baby would sleep till morning.",
    "A big problem became a simple matter of patience.",
    "Meet me by the bridge, and bring a warm jumper.",
    "Nobody in the camp complained about the bitter weather.",
    "Perhaps the farmer's boy can mend your broken pump.",
    "I am happy to admit that my plan was a bad mistake.",
)
RATE, PIECE_S = 60, 0.2
VOWEL_BAND_HZ = (500, 3000)  # which a shut mouth, a hum and a hiss all lack
ONSET_DB, ONSET_MS, VOWEL_RANGE_DB = 15, 60, 15  # an onset rises this much this quickly, to near the loudest
SEARCH_MS = 120
LEAST_OPENING_PER_S = 0.4
SHUT_GAP = 0.02
Cue = dict[str, Any]


class Played(NamedTuple):
    speech: SpeechAudio
    times_s: Floats  # of each frame, from the start of the sound
    gap: Floats  # between the lips


def play(cues: Sequence[Cue]) -> Played:
    """One line, said under the widest smile."""
    stage = Stage(rate=RATE)
    entrance: list[Cue] = [{"cue": "enter"}, {"cue": "feel", "emotion": "joy", "intensity": 1, "hold": True}]
    stage.take(parse_cues([{"actor": "ada", **cue} for cue in (*entrance, *cues)]))
    frames = [stage.step()]
    while not any(event["event"] == "speech.finished" for event in frames[-1].events):
        frames.append(stage.step())
        if frames[-1].time > 60:
            raise SystemExit(f"The line was not spoken: {[e for frame in frames for e in frame.events][-1]}")
    frames += [stage.step() for _ in range(RATE // 4)]
    clips = [clip for frame in frames for clip in frame.clips]
    rate, start_s = clips[0].speech.sample_rate, clips[0].start_s
    pcm = b""
    for clip in clips:
        pcm = pcm.ljust(2 * round((clip.start_s - start_s) * rate), b"\0") + clip.speech.pcm
    phonemes = tuple(
        Phoneme(each.symbol, each.start_s + clip.start_s - start_s, each.end_s + clip.start_s - start_s)
        for clip in clips
        for each in clip.speech.phonemes
    )
    times_s = np.array([frame.time for frame in frames]) - start_s
    faces = np.array([frame.poses["face"][0] for frame in frames], float)
    return Played(SpeechAudio(pcm, rate, phonemes=phonemes), times_s, lip_gap(faces))


def lip_gap(faces: Floats) -> Floats:
    """The jaw's opening, less what the lips undo, and with what the lips add by themselves."""
    channel = {name: faces[:, index] for name, index in CHANNEL_INDEX.items()}
    drawn = sum(
        channel[shape + side] for shape in ("mouthLowerDown", "mouthUpperUp") for side in ("Left", "Right")
    )
    gap: Floats = channel["jawOpen"] - channel["mouthClose"] + (drawn / 2 + channel["mouthFunnel"]) / 5
    return gap


def _level_db(speech: SpeechAudio) -> Floats:
    """Of the vowel band, for each millisecond."""
    rate = speech.sample_rate
    band = sosfiltfilt(butter(4, VOWEL_BAND_HZ, "bandpass", fs=rate, output="sos"), speech.samples())
    power = np.abs(uniform_filter1d(band**2, rate // 80))[
        np.arange(0, len(band) - 1, rate / 1000).astype(int)
    ]
    level: Floats = 10 * np.log10(np.maximum(power, power.max() / 1e4))
    return level


def onsets_ms(speech: SpeechAudio) -> list[int]:
    """When a vowel bursts out, from the signal alone."""
    level = _level_db(speech)
    after = maximum_filter1d(level, ONSET_MS, origin=-ONSET_MS // 2)
    before = minimum_filter1d(level, ONSET_MS, origin=ONSET_MS // 2 - 1)
    rise = gaussian_filter1d(level, 8, order=1)
    return [
        int(ms)
        for ms in find_peaks(rise, distance=SEARCH_MS)[0]
        if after[ms] - before[ms] > ONSET_DB and after[ms] > level.max() - VOWEL_RANGE_DB
    ]


def lateness_ms(played: Played, delay_ms: int = 0) -> list[float]:
    """From each onset to the nearest peak in the lips' speed of opening, or NaN if none is near."""
    speed = np.gradient(_gap_each_ms(played, delay_ms)) * 1000
    openings_ms = find_peaks(speed, height=LEAST_OPENING_PER_S, distance=SEARCH_MS // 2)[0] - SEARCH_MS
    nearest = [
        min((openings_ms - onset_ms).tolist(), key=abs, default=np.inf)
        for onset_ms in onsets_ms(played.speech)
    ]
    return [float(ms) if abs(ms) <= SEARCH_MS else np.nan for ms in nearest]


def lag_ms(played: Played, delay_ms: int = 0) -> int:
    """The shift that best fits the whole line's gap to its loudness. It needs no events to be paired."""
    level = _level_db(played.speech)
    fit = np.correlate(_gap_each_ms(played, delay_ms), level - level.mean(), "valid")
    return int(fit.argmax()) - SEARCH_MS


def _gap_each_ms(played: Played, delay_ms: int) -> Floats:
    """From SEARCH_MS before the sound until as long after it."""
    times_ms = np.arange(-SEARCH_MS, round(1000 * played.speech.seconds) + SEARCH_MS)
    return gaussian_filter1d(np.interp((times_ms - delay_ms) / 1000, played.times_s, played.gap), 8)


def closed(played: Played, truth: Iterable[Phoneme]) -> list[bool]:
    """Whether each p, b and m has a frame with the lips shut, at 30 frames a second."""
    shut_s = played.times_s[::2][played.gap[::2] < SHUT_GAP]
    return [
        bool(((shut_s > each.start_s - 0.05) & (shut_s < each.end_s)).any())
        for each in truth
        if each.symbol[0] in "pbm"
    ]


def report(name: str, plays: Sequence[Played], truths: Sequence[Played], delay_ms: int = 0) -> None:
    late = np.concatenate([lateness_ms(played, delay_ms) for played in plays])
    shut = np.concatenate(
        [closed(play, truth.speech.phonemes) for play, truth in zip(plays, truths, strict=True)]
    )
    early, median, worst = np.nanpercentile(late, [5, 50, 95])
    closures = "" if delay_ms else f"{shut.sum():.0f} of {len(shut)}, {shut.mean():.0%}"
    lag = np.median([lag_ms(play, delay_ms) for play in plays])
    print(
        f"| {name} | {closures} | {np.isfinite(late).sum()} of {len(late)} "
        f"| {early:.0f} | {median:.0f} | {worst:.0f} | {lag:.0f} |",
        flush=True,
    )


def supplied(speech: SpeechAudio, **fields: str) -> list[Cue]:
    return [{"cue": "say", "at": 1, "audio": _text(speech.pcm), "pcm_rate": speech.sample_rate, **fields}]


def streamed(speech: SpeechAudio) -> list[Cue]:
    size = 2 * round(PIECE_S * speech.sample_rate)
    pieces = [speech.pcm[first : first + size] for first in range(0, len(speech.pcm), size)]
    return [
        {"cue": "say", "at": 1, "open": True, "pcm_rate": speech.sample_rate},
        *(
            {"cue": "append", "at": 1 + n * PIECE_S, "audio": _text(piece), "end": n + 1 == len(pieces)}
            for n, piece in enumerate(pieces)
        ),
    ]


def _text(audio: bytes) -> str:
    return base64.b64encode(audio).decode()


def report_unaided(name: str, truths: Sequence[Played]) -> None:
    report(f"{name}, sound alone", [play(supplied(truth.speech)) for truth in truths], truths)
    report(f"{name}, streamed", [play(streamed(truth.speech)) for truth in truths], truths)


def main(share: Path | None) -> None:
    print("| Speech | p, b, m shut | Onsets with an opening | 5th | Median | 95th | Whole line |")
    print("|---" * 7 + "|")
    engines = {
        "eSpeak": ["espeak:en-us", "espeak:en-gb+f2"],
        "Piper": [f"piper:{m}" for m in installed_models()],
    }
    for name, voices in engines.items():
        if voices:
            said = [
                (line, play([{"cue": "say", "at": 1, "text": line, "voice": v}]))
                for v in voices
                for line in LINES
            ]
            truths = [played for _, played in said]
            report(name, truths, truths)
            report(f"{name}, with the lips delayed 60 ms as a check", truths, truths, 60)
            report(
                f"{name}, with a transcript",
                [play(supplied(p.speech, text=line)) for line, p in said],
                truths,
            )
            report_unaided(name, truths)
    if share:
        english = recordings.librivox(share) + recordings.prompts(share, "en")
        others = [clip for language in ("fr", "it", "ru") for clip in recordings.prompts(share, language)]
        for name, clips in (("People, English", english), ("People, French, Italian and Russian", others)):
            truths = [
                play([{"cue": "say", "at": 1, "audio": _text(audio), "text": text, "language": language}])
                for audio, text, language in clips
            ]
            report(f"{name}, with a transcript", truths, truths)
            report_unaided(name, truths)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
