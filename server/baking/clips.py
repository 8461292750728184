"""Which clips a row can play. Only those travel with it, and only a change in those bakes it again."""

from msgspec.structs import replace

from common.names import actor_id
from server.library.catalogue import Library, built_in_library
from server.stage.speech.directions import interpret
from voice.markup import read_words


def unasked_clips(library: Library, style_name: str) -> set[str]:
    """The names of those that an actor may play of its own accord."""
    style = library.style[style_name]
    habits = {actor_id(quirk.gesture) for quirk in style.quirks} | {actor_id(style.idle or "")}
    return {
        name
        for name, clip in library.clip.items()
        if clip.words
        or clip.as_beat
        or clip.as_answer
        or name in habits
        or name in built_in_library().gesture
    }


def clips_in_text(text: str, library: Library) -> set[str]:
    tags = tuple(tag for word in read_words(text) for tag in word.tags)
    return set(interpret(tags, library).gestures) & library.clip.keys()


def without_clips(library: Library) -> Library:
    gestures = {name: gesture for name, gesture in library.gesture.items() if not gesture.clip}
    return replace(library, clip={}, gesture=gestures)
