"""Give a retake the old take's own speech, so that what is kept does not depend on the engine."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable

from server.screenplay.retaking.old_take import OldTake
from server.stage.state.voice_queue import VoiceQueue, digest_of
from server.takes.clips import StoredClip
from voice.orders import Order
from voice.speech import SpeechAudio


class RecordedSpeech(VoiceQueue):
    """Earlier lines and locked actors' are kept. Another sentence is reused if it is ordered as it was."""

    def __init__(self, old: OldTake, locked: Collection[str], revoiced: Collection[str]) -> None:
        """`revoiced` actors have another voice than in the old take."""
        super().__init__(old.take.rate, waits=True)
        self._take = old.take
        numbers = old.utterances()
        clips = [clip for clip in old.take.clips() if clip.utterance in numbers]
        # The old utterances that the new take has whole, and the stage's own that stand in for them.
        self.kept = set(old.kept_speech(locked))
        self.stand_ins: set[str] = set()
        self._spoken = defaultdict[tuple[str, str], deque[tuple[StoredClip, str]]](deque)
        digests = {utterance: iter(its) for utterance, its in old.take.facts.orders.items()}
        for clip in (clip for clip in clips if clip.actor not in revoiced):
            digest = next(digests.get(clip.utterance, iter(())), "")
            self._spoken[clip.actor, _letters(word.text for word in clip.words)].append((clip, digest))

    def speech_for(self, utterance: str, order: Order) -> SpeechAudio | None:
        who = utterance.partition("-")[0]
        if waiting := self._spoken.get((who, _letters(word.text for word in order.words))):
            clip, digest = waiting.popleft()
            if clip.utterance in self.kept:
                self.stand_ins.add(utterance)
            if clip.utterance in self.kept or digest == digest_of(order):
                self.orders.setdefault(utterance, []).append(digest)
                return self._take.clip(clip).speech
        return super().speech_for(utterance, order)

    def name_for(self, utterance: str) -> str:
        """After a jump the two takes count their utterances differently, and no name may be used twice."""
        while utterance in self.kept:
            utterance += "r"
        return utterance


def _letters(words: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, "".join(words)))
