"""Whisper's word error on the cast's acted Piper speech, beside Piper's own untouched output.

Run `offbook voices install`, then
`uv run --with torch --with transformers --with jiwer python -m benchmarks.voice_words`.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from piper import PiperVoice
from scipy.signal import resample_poly

from benchmarks.voice_lines import LINES, order_for
from voice.casting import CAST
from voice.models import model_files
from voice.performing import perform
from voice.speech import Samples

WHISPER = "openai/whisper-base"
WHISPER_RATE, PIPER_RATE = 16000, 22050
LINES_AT_ONCE = 5  # Whisper takes as long over one line as over 30 s
EMOTIONS = ("", "joy", "anger", "fear", "distress")
GOAL_POINTS = 3.0


def batches() -> Iterator[tuple[str, list[str]]]:
    """Each line is said by one woman and one man."""
    for index, member in enumerate(CAST):
        own = LINES[index // 2 :: 2]
        for first in range(0, len(own), LINES_AT_ONCE):
            yield member, own[first : first + LINES_AT_ONCE]


def word_error(whisper: Any, clips: list[list[Samples]]) -> float:
    jiwer = import_module("jiwer")
    heard = []
    for batch in clips:
        joined = np.concatenate([np.pad(clip, PIPER_RATE // 4) for clip in batch])
        sound = resample_poly(joined, WHISPER_RATE, PIPER_RATE).astype(np.float32)
        heard.append(whisper(sound, generate_kwargs={"language": "en", "num_beams": 1})["text"])
    plain = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation()])
    return 100 * float(jiwer.wer(plain([" ".join(lines) for _, lines in batches()]), plain(heard)))


def main() -> None:
    import_module("torch").set_num_threads(1)
    whisper = import_module("transformers").pipeline("automatic-speech-recognition", WHISPER, device="cpu")
    pipers = {name: PiperVoice.load(model_files(member.piper.name)[0]) for name, member in CAST.items()}
    print(f"{sum(len(line.split()) for _, lines in batches() for line in lines)} words a row", flush=True)
    clips = [
        [np.concatenate([part.audio_float_array for part in pipers[name].synthesize(line)]) for line in lines]
        for name, lines in batches()
    ]
    untouched = word_error(whisper, clips)
    print(f"untouched {untouched:4.1f}%", flush=True)
    for emotion in EMOTIONS:
        clips = [
            [perform(order_for(line, name, emotion)).samples() for line in lines] for name, lines in batches()
        ]
        error = word_error(whisper, clips)
        verdict = "met" if error - untouched <= GOAL_POINTS else "MISSED"
        print(
            f"{emotion or 'neutral':9} {error:4.1f}%  {error - untouched:+.1f} points, goal {verdict}",
            flush=True,
        )


if __name__ == "__main__":
    main()
