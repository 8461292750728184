"""From a screenplay to a play."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from common.names import actor_id, display_name
from server import cues
from server.screenplay.interpreting.backstory import backstory_in
from server.screenplay.interpreting.blocks import Paragraph, SceneText, scene_texts
from server.screenplay.interpreting.casting import cast, describe_people
from server.screenplay.interpreting.dressing import Dressing
from server.screenplay.interpreting.extras import silent_names
from server.screenplay.interpreting.people import People, is_chorus, may_be_several, split_cue
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.interpreting.scenes import STORY_NOTE, SceneReader
from server.screenplay.interpreting.sentences import sentences
from server.screenplay.interpreting.speeches import presence_of
from server.screenplay.play import Beat, Play, Remark, Scene, ScriptLine, SetPiece, Speech
from server.screenplay.reading.elements import Element, ScriptError
from server.screenplay.reading.source import read_script
from server.screenplay.words.lexicon import Lexicon, built_in_lexicon
from server.shows.show import Show
from server.stage.instant.enter import props_of

_OF_THE_MIND = (
    cues.Like | cues.Motive | cues.Need | cues.Standard | cues.Event | cues.Mask | cues.Feel | cues.Mood
    | cues.Temperament | cues.Autonomy | cues.Senses
)  # fmt: skip


def play_from(text: str, name: str, show: Show | None = None) -> Play:
    """From the text of a file of that name. Raises ScriptError if it has nothing to perform."""
    play = interpret(text, name, show)
    if not play.scenes:
        raise ScriptError(nothing_to_perform(play, name))
    return play


def nothing_to_perform(play: Play, name: str) -> str:
    kinds = {line.kind for line in play.lines}
    has = (
        "has no speech, and no action by a character"
        if kinds - {"note"}
        else "has no scenes, speech or action"
    )
    return (
        f"There is nothing to perform: {name} {has}. "
        "A speech is a name in capitals after a blank line, with its words on the next line."
    )


def interpret(text: str, name: str, show: Show | None = None) -> Play:
    """The play may have no scenes."""
    script = read_script(text, name)
    given = [cue for cue in (show.cues if show else ()) if not cue.at]
    lexicon = Lexicon(show.library) if show and show.library else built_in_lexicon()
    entrances = {actor_id(cue.actor): cue for cue in given if isinstance(cue, cues.Enter)}
    pieces = [cue for cue in given if isinstance(cue, SetPiece)]
    texts = list(scene_texts(script.elements))
    people = _people(texts, entrances, lexicon)
    not_understood: list[Remark] = []
    description: list[Remark] = []

    def floor_for(speakers: list[str]) -> SceneState:
        return SceneState(people, lexicon, Dressing(pieces, people.by_id), speakers, not_understood)

    backstory: list[cues.AnyCue] = [cue for cue in given if isinstance(cue, _OF_THE_MIND)]
    before_all = floor_for(list(people.by_id))
    for line, note in _take_opening_notes(texts[0]):
        backstory += backstory_in(note, line, before_all)
    scenes = []
    story = cues.Story()
    themes = dict[str, str]()
    for scene_text in texts:
        reader = SceneReader(floor_for(_speakers(scene_text, people)), description)
        reader.story |= themes
        scene = reader.read(scene_text, story)
        story = scene.story
        themes = {key: value for key, value in reader.story.items() if key == "theme"}
        if any(isinstance(beat, Speech) or beat.who for beat in scene.beats) or scene.present:
            scenes.append(scene)
    scenes = _numbered(scenes)
    companies = [{*scene.present, *(_doer(beat) for beat in scene.beats)} for scene in scenes]
    players = set().union(*companies)
    return Play(
        script.title or Path(name).stem,
        cast((person for who, person in people.by_id.items() if who in players), companies, entrances),
        tuple(scenes),
        tuple(backstory),
        tuple(sorted(not_understood, key=lambda remark: remark.line)),
        tuple(description),
        tuple(_lines(script.elements, scenes, people)),
    )


def _doer(beat: Beat) -> str:
    return beat.speaker if isinstance(beat, Speech) else beat.who


def _people(texts: list[SceneText], entrances: dict[str, cues.Enter], lexicon: Lexicon) -> People:
    people = People()
    blocks = [block for text in texts for block in text.blocks]
    for who, entrance in entrances.items():
        people.add(entrance.name or display_name(entrance.actor), who)
        people.add(who.replace("_", " "), who)
        person = people.by_id[people.known_as(who.replace("_", " "))]
        person.seat = actor_id(entrance.seat) if entrance.seat else ""
        person.props = tuple(filter(None, props_of(entrance)))
    names = dict.fromkeys(split_cue(block[0].text)[0] for block in blocks if block[0].kind == "character")
    for name in sorted(names, key=may_be_several):
        if not (is_chorus(name) or people.together(name)):
            people.add(name)
    paragraphs = [Paragraph(block).text for block in blocks if block[0].kind == "action"]
    for paragraph in paragraphs:
        for sentence in sentences(people.read(paragraph)):
            for name in silent_names(sentence, lexicon):
                if not any(word.who for word in people.read(name)):
                    people.add(name)
    describe_people(people, (list(sentences(people.read(paragraph))) for paragraph in paragraphs))
    return people


def _speakers(text: SceneText, people: People) -> list[str]:
    speeches = (block for block in text.blocks if block[0].kind == "character")
    seen = (block[0].text for block in speeches if presence_of(block) == "on_stage")
    names = (split_cue(cue)[0] for cue in seen)
    return list(
        dict.fromkeys(
            who for name in names for who in people.together(name) or [people.known_as(name)] if who
        )
    )


def _take_opening_notes(opening: SceneText) -> Iterator[tuple[int, str]]:
    """Those that stand alone before any heading, action or speech are backstory."""
    for block in opening.blocks:
        first = block[0]
        if first.kind not in ("note", "transition"):
            return
        if first.kind == "note":
            yield from ((first.line, note) for note in first.notes if not STORY_NOTE.fullmatch(note))
            block[0] = first._replace(runs=tuple(run for run in first.runs if STORY_NOTE.fullmatch(run.text)))


def _numbered(scenes: list[Scene]) -> list[Scene]:
    numbers = count(1)
    return [
        replace(
            scene,
            beats=tuple(
                replace(b, number=next(numbers)) if isinstance(b, Speech) else b for b in scene.beats
            ),
        )
        for scene in scenes
    ]


def _lines(elements: list[Element], scenes: list[Scene], people: People) -> Iterator[ScriptLine]:
    speeches: dict[int, Speech] = {}
    for beat in (beat for scene in scenes for beat in scene.beats if isinstance(beat, Speech)):
        speeches.setdefault(beat.line, beat)
    speaker, number = None, None
    for element in elements:
        if element.kind == "character":
            speech = speeches.get(element.line)
            speaker = speech.speaker if speech else people.known_as(split_cue(element.text)[0]) or None
            number = speech.number if speech else None
        elif element.kind not in ("dialogue", "parenthetical") and not (
            element.kind == "note" and element.continues
        ):
            speaker, number = None, None
        text = " ".join(element.notes) if element.kind == "note" else element.text
        yield ScriptLine(element.line, element.kind, text, speaker, number)
