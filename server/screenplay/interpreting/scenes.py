"""One scene, read from top to bottom."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from common.names import actor_id
from server import cues
from server.screenplay.interpreting.blocking import moves_of
from server.screenplay.interpreting.blocks import Block, Paragraph, SceneText
from server.screenplay.interpreting.clauses import clauses
from server.screenplay.interpreting.continuity import Continuity
from server.screenplay.interpreting.delivery import PAUSES_S
from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.inference import Heard, infer
from server.screenplay.interpreting.layout import lay_out
from server.screenplay.interpreting.people import is_chorus, split_cue
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.interpreting.sentences import sentences
from server.screenplay.interpreting.speeches import beats_of
from server.screenplay.play import Beat, Move, Remark, Scene, Speech
from server.screenplay.words.lexicon import GRAMMAR
from server.screenplay.words.phrases import Words, by_name, words_of

STORY_NOTE = re.compile(r"(theme|time|place)\s*[:=]\s*(\w[\w ]{0,40})", re.I)
MOST_IN_CHORUS = 8
NO_ACTOR = "It asks nothing of an actor."
LOOSE_NAME = "A speaker's name needs a blank line before it, and the speech on the very next line."
SMALL_NAME = 'It is read as action. If a speech was meant, write the name in capitals, or as "@{name}".'

_NAME_ALONE = re.compile(r"[^()]*[\w:] ?(\([^()]*\) ?)*")
_TIMES = by_name(GRAMMAR["times"])


class SceneReader:
    def __init__(self, state: SceneState, description: list[Remark]) -> None:
        self.state, self.description = state, description
        self.beats: list[Beat] = []
        self.heard: list[Heard] = []
        self.story: dict[str, str] = {}

    def read(self, text: SceneText, before: cues.Story) -> Scene:
        """Its speeches are not yet numbered."""
        state, heading = self.state, text.heading
        if heading:
            self._notes([heading])
        for block in text.blocks:
            self._block(block)
        inferred = infer(self.heard, state)
        written = [next(inferred) if isinstance(beat, Speech) else beat for beat in self.beats]
        continuity = Continuity(state)
        beats = tuple(mended for beat in written for mended in continuity.mend(beat))
        story = replace(self._story(heading.text if heading else "", before), **self.story)
        carried = [prop for props in state.found_holding.values() for prop in props]
        return Scene(
            heading.text if heading else "",
            heading.line if heading else text.blocks[0][0].line if text.blocks else 1,
            story,
            lay_out(state.dressing, carried, outdoors=story.place == "outdoors"),
            tuple(state.present),
            beats,
            state.found_seated,
            state.found_holding,
        )

    def _block(self, block: Block) -> None:
        first = block[0]
        if first.kind == "character":
            return self._speech(block)
        if first.kind == "action":
            self._action(block)
        elif first.kind in ("dialogue", "parenthetical"):
            self.state.not_understood.append(
                Remark(first.line, first.text, "No character's name is above it.")
            )
        self._notes(block)

    def _speech(self, block: Block) -> None:
        state = self.state
        for element in block[1:-1]:
            if element.text.isupper() and element.text[-1].isalnum() and state.people.known_as(element.text):
                state.not_understood.append(Remark(element.line, element.text, LOOSE_NAME))
        absent = state.gone - set(state.on_stage)
        entered = frozenset(state.on_stage)
        name = split_cue(block[0].text)[0]
        several = state.world()[:MOST_IN_CHORUS] if is_chorus(name) else state.people.together(name)
        for index, speaker in enumerate(several or [state.people.add(name)]):
            cue = block[0]._replace(dual=block[0].dual or index > 0)
            for beat, addressed in beats_of([cue, *block[1:]], speaker, state):
                self.beats.append(beat)
                if isinstance(beat, Speech):
                    self.heard.append(Heard(beat, addressed, entered, frozenset(absent)))

    def _action(self, block: Block) -> None:
        paragraph = Paragraph(block)
        line = block[0].line
        text = paragraph.text
        if text.isupper() and self.state.people.known_as(split_cue(text)[0]):
            return self.state.not_understood.append(Remark(line, text, LOOSE_NAME))
        self.state.not_understood += self._lost_speeches(block)
        for sentence in sentences(self.state.read(text)):
            if not self._sentence(sentence, paragraph):
                start, end = sentence[0].start, sentence[-1].end
                self.description.append(Remark(paragraph.line_at(start), text[start:end], NO_ACTOR))

    def _lost_speeches(self, block: Block) -> Iterator[Remark]:
        """Lines of action that are just a character's name, and not part of a wrapped sentence."""
        texts = [".", *(element.text for element in block), ""]
        for element, before, following in zip(block, texts, texts[2:], strict=False):
            text = element.text
            name = split_cue(element.text)[0]
            is_wrapped = before[-1:].isalnum() or (following[:1].islower() and not text.islower())
            if not is_wrapped and self.state.people.known_as(name) and _NAME_ALONE.fullmatch(text):
                why = LOOSE_NAME if name.isupper() else SMALL_NAME.format(name=name)
                yield Remark(element.line, text, why)

    def _sentence(self, sentence: Words, paragraph: Paragraph) -> bool:
        """Whether any of it is a direction."""
        state = self.state
        directs = False
        mentioned = list(state.dressing.mention(sentence))
        for clause in clauses(sentence, state):
            start, end = clause.words[0].start, clause.words[-1].end
            line = paragraph.line_at(start)
            try:
                moves = (
                    moves_of(clause, state, line)
                    if clause.subjects or clause.problem
                    else _pause(clause.words, line)
                )
            except Unclear as problem:
                state.not_understood.append(Remark(line, paragraph.text[start:end], str(problem)))
                moves = []
            directs |= moves is not None
            self.beats += moves or ()
        if state.it not in mentioned:
            # "It" is what was last spoken of, and after a sentence or so only a prop is remembered.
            props = [name for name in (*mentioned, state.it) if state.dressing.is_prop(name)]
            state.it = next(iter(props), "")
        return directs

    def _notes(self, block: Block) -> None:
        for element in block:
            for note in element.notes:
                if story := STORY_NOTE.fullmatch(note):
                    self.story[story[1].lower()] = actor_id(story[2])
                    continue
                paragraph = Paragraph(
                    [element._replace(runs=(element.runs[0]._replace(text=note, style="plain"),))]
                )
                for sentence in sentences(self.state.read(paragraph.text)):
                    if not self._sentence(sentence, paragraph):
                        text = paragraph.text[sentence[0].start : sentence[-1].end]
                        self.state.not_understood.append(
                            Remark(element.line, text, "This note directs nobody.")
                        )

    def _story(self, heading: str, before: cues.Story) -> cues.Story:
        """A heading that gives no time or place, such as "LATER", keeps those of the scene before."""
        words = words_of(heading)
        times = [found.meaning for found in _TIMES.within(words)]
        place = {"int": "indoors", "i": "indoors", "ext": "outdoors", "est": "outdoors"}.get(
            words[0].text if words else ""
        )
        converse = len({heard.speech.speaker for heard in self.heard}) > 1
        return cues.Story(
            "conversation" if converse else "action",
            times[-1] if times else before.time,
            place or before.place,
        )


def _pause(words: Words, line: int) -> list[Move] | None:
    """ "A long silence." """
    words = words[1:] if words[0].text in ("a", "an", "another") else words
    found = PAUSES_S.at(words)
    return [Move(line, "", "pause", amount=found.meaning)] if found and found.end == len(words) else None
