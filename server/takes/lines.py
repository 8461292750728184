"""What was really said in a take."""

from typing import NamedTuple

from server.takes.clips import StoredClip, middle_of
from server.takes.reader import TakeReader
from voice.markup import joined
from voice.speech import Word


class SpokenLine(NamedTuple):
    """An utterance, as far as it was heard. Its times, and its words', are the take's."""

    utterance: str
    actor: str
    start_s: float
    end_s: float
    cut: bool
    words: list[Word]  # none, for a line from sound alone

    @property
    def text(self) -> str:
        return joined(word.text for word in self.words)


def spoken_lines(take: TakeReader) -> list[SpokenLine]:
    """In order of their starts."""
    utterances: dict[str, list[StoredClip]] = {}
    for clip in take.clips():
        utterances.setdefault(clip.utterance, []).append(clip)
    lines = []
    for utterance, clips in utterances.items():
        start_s = clips[0].start_s
        end_s = min(take.seconds, max(clip.heard_until_s for clip in clips))
        words = [
            Word(word.text, clip.start_s + word.start_s, min(end_s, clip.start_s + word.end_s))
            for clip in clips
            for word in clip.words
            if clip.start_s + middle_of(word) <= end_s
        ]
        if end_s > start_s:
            cut = clips[-1].cut_s is not None or end_s < clips[-1].end_s
            lines.append(SpokenLine(utterance, clips[0].actor, start_s, end_s, cut, words))
    return sorted(lines, key=lambda line: line.start_s)
