"""The phrases of a sentence, and the syllables that stand out in them."""

from collections.abc import Sequence

from msgspec import Struct

from voice.engines.reading import DraftPhoneme
from voice.orders import Directed
from voice.prosody.pauses import final_mark

EMPHATIC, MAIN, FIRST, SLIGHT = 1.0, 0.7, 0.5, 0.35

# English only. In other languages, eSpeak's own weak stress on such words has to do.
JOINING = {"and", "but", "or", "because", "when", "while", "before", "after", "until", "unless", "if"}
ASKING = {"who", "whom", "whose", "what", "when", "where", "which", "why", "how"}
_SMALL_WORDS = """
a an the i you he she it we they me him her us them my your his its our their am is are was were be been do
does did have has had will would shall should can could may might must to of in on at by for from with as
into than that so there some i'm i'll i've i'd you're you'll you've he's she's it's we're we'll they're
that's there's
"""
_SMALL = JOINING | set(_SMALL_WORDS.split())


class Stress(Struct, frozen=True):
    vowel: DraftPhoneme
    strength: float


def bare(text: str) -> str:
    return "".join(c for c in text.lower().replace("’", "'") if c.isalnum() or c == "'").strip("'")


def phrases(words: Sequence[Directed], sounds: list[DraftPhoneme]) -> list[tuple[list[DraftPhoneme], str]]:
    """The sounds of each phrase, and the mark that ends it."""
    found: list[tuple[list[DraftPhoneme], str]] = []
    first = 0
    for index, word in enumerate(words):
        mark = final_mark(word.text)
        if not mark and index < len(words) - 1:
            continue
        own = [sound for sound in sounds if first <= sound.word <= index]
        following = next((sound for sound in sounds if sound.word > index), None)
        runs_on = mark == "." and own and following and following.start_s == own[-1].end_s  # as after "Mr."
        if own and not runs_on:
            found.append((own, mark))
            first = index + 1
    return found


def stresses(words: Sequence[Directed], phrase: list[DraftPhoneme]) -> list[Stress]:
    """Emphasis, or else the last content word, leads. Other content words follow, but never side by side."""
    peaks: dict[int, DraftPhoneme] = {}
    for sound in phrase:
        peaks[sound.word] = max(peaks.get(sound.word, sound), sound, key=lambda s: (s.is_vowel, s.stress))
    content = [
        word for word, peak in peaks.items() if peak.stress == 2 and bare(words[word].text) not in _SMALL
    ]
    strengths = {word: EMPHATIC for word in peaks if words[word].emphasis}
    if not strengths:
        strengths[(content or list(peaks))[-1]] = MAIN
    for word in content:
        if not strengths.keys() & {word - 1, word, word + 1}:
            strengths[word] = FIRST if word == content[0] else SLIGHT
    return [Stress(peaks[word], strength) for word, strength in sorted(strengths.items())]
