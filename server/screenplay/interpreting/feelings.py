"""Feelings and masks, as writers word them."""

from server.screenplay.play import ScriptedMask
from server.screenplay.words.lexicon import DEGREES, DENIALS, FEELINGS, MANNER, FeelingWord, Lexicon
from server.screenplay.words.phrases import Phrases, Words, verb_forms

_HIDING = Phrases([(MANNER["hiding"], True), ("try not to, tries not to", True)], verb_forms)
_FEIGNING = Phrases([(MANNER["feigning"], True)], verb_forms)
_NOTHING_IN_PARTICULAR = ("it", "feeling", "feelings", "emotion", "emotions", "everything")
_COMPOSURE = ("calm", "indifference", "composure")


def feeling_in(words: Words, adverbs_only: bool = False) -> FeelingWord | None:
    for found in FEELINGS.within(words):
        before = [word.text for word in words[: found.start]]
        is_adverb = words[found.start].text.endswith("ly") or before[-1:] in (["in"], ["with"])
        # "A cold room" is no feeling, though "a little cold" is.
        is_adjective = before[-1:] in (["a"], ["an"], ["the"]) and found.end < len(words)
        if (
            DENIALS.isdisjoint(set(before) - {"almost"})
            and not is_adjective
            and (is_adverb or not adverbs_only)
        ):
            emotion, intensity = found.meaning
            for word in before[-2:]:
                intensity *= DEGREES.get(word, 1.0)
            return FeelingWord(emotion, round(min(intensity, 1.0), 2))
    return None


def mask_in(words: Words, lexicon: Lexicon) -> ScriptedMask | None:
    """As in "hiding her anger behind a smile" and "feigning surprise"."""
    if hiding := _HIDING.first(words[:8]):
        rest = [*hiding.skipped, *words[hiding.end :]]
        split = next(
            (at for at, word in enumerate(rest) if word.text in ("behind", "with", "under")), len(rest)
        )
        hidden = _emotion(rest[:split], lexicon)
        if hidden or any(word.text in _NOTHING_IN_PARTICULAR for word in rest[:split][-1:]):
            return ScriptedMask(hidden, _emotion(rest[split:], lexicon))
    if feigning := _FEIGNING.first(words[:3]):
        rest = list(words[feigning.end :])
        if (shown := _emotion(rest, lexicon)) or any(word.text in _COMPOSURE for word in rest):
            return ScriptedMask("", shown)
    return None


def _emotion(words: Words, lexicon: Lexicon) -> str:
    if found := FEELINGS.first(words):
        return found.meaning.emotion
    verb = lexicon.verbs.first(words)
    if verb and verb.meaning == ("gesture", "laugh"):
        return "joy"
    return verb.meaning.name if verb and verb.meaning.kind == "feeling" else ""
