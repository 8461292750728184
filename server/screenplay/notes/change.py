"""The structured form of a note, and what it does to an actor's adjustment."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from affect.emotions import EMOTION_WORDS
from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from server import cues
from server.cues import Name, Share
from server.library.catalogue import Library
from server.screenplay.adjustments import Adjustment
from server.screenplay.play import Move, Play, Scene, ScriptedMask, Speech

SIZES, PACES, DISTANCES, WAITS_S = (0.25, 2.0), (0.5, 2.0), (0.5, 3.0), (-2.0, 30.0)
USUAL_INTENSITY = 0.7
AWAY, NO_FEELING = "away", "neutral"
OTHER = "$other"  # whoever speaks, or for the speaker, whoever is spoken to
FEELINGS = EMOTION_WORDS | {NO_FEELING: NO_FEELING}

NoteMove = Literal["walk", "step_back", "sit", "stand", "turn", "turn_away", "point", "touch"]


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What one actor is asked to do differently at one line. docs/notes.md describes the fields."""

    actor: Name | None = None
    size: Annotated[float, Meta(ge=SIZES[0], le=SIZES[1])] | None = None
    pace: Annotated[float, Meta(ge=PACES[0], le=PACES[1])] | None = None
    wait: Annotated[float, Meta(ge=WAITS_S[0], le=WAITS_S[1])] | None = None
    distance: Annotated[float, Meta(ge=DISTANCES[0], le=DISTANCES[1])] | None = None
    to: Name | None = None
    look: Name | None = None
    feeling: Name | None = None
    intensity: Share | None = None
    gesture: Name | None = None
    still: bool = False
    move: NoteMove | None = None
    target: Name | None = None
    hide: bool | Name | None = None
    behind: Name | None = None
    knows: Name | None = None
    by: Name | None = None


class Setting(NamedTuple):
    """A line, and all that a note on it may name."""

    play: Play
    scene: Scene
    speech: Speech
    library: Library

    def actors(self) -> dict[str, str]:
        """Ids, by each thing that they may be called."""
        return {actor_id(name): who.id for who in self.play.characters for name in (who.name, who.id)}

    def places(self) -> dict[str, str]:
        return {actor_id(piece.name): actor_id(piece.name) for piece in self.scene.set} | self.actors()

    def actor_ids(self) -> list[str]:
        """Who is in the scene by this line."""
        there = dict.fromkeys(self.scene.present)
        for beat in self.scene.beats:
            if beat is self.speech:
                break
            if isinstance(beat, Move) and beat.verb == "enter":
                there[beat.who] = None
            elif isinstance(beat, Move) and beat.verb == "exit":
                there.pop(beat.who, None)
        return list(there | {self.speech.speaker: None})


def settings_of(play: Play, library: Library) -> list[Setting]:
    """One for each speech, in order."""
    return [
        Setting(play, scene, beat, library)
        for scene in play.scenes
        for beat in scene.beats
        if isinstance(beat, Speech)
    ]


def settled(change: Change, setting: Setting) -> Change:
    """With every name made an id. Raises UserError if it names what is not there."""
    speech, library = setting.speech, setting.library
    who = known(change.actor or speech.speaker, setting.actors(), "character")
    if who not in setting.actor_ids():
        raise UserError(f'"{who}" is not in the scene at line {speech.number}.')
    if who != speech.speaker and (change.pace or change.wait):
        raise UserError(
            f'Only the speaker can change the pace or wait, and "{speech.speaker}" speaks this line.'
        )
    if who != speech.speaker and change.to:
        raise UserError(f'Only the speaker can say it to someone, and "{speech.speaker}" speaks this line.')

    def place(name: str | None, choices: dict[str, str]) -> str | None:
        return _other(who, setting) if name == OTHER else name and known(name, choices, "character or thing")

    def feeling(name: str | None, choices: dict[str, str] = EMOTION_WORDS) -> str | None:
        return name and known(name, choices, "feeling")

    target = _seat(setting) if change.move == "sit" and not change.target else change.target
    if change.move in ("turn", "point", "touch"):
        target = target or OTHER
    return replace(
        change,
        actor=who,
        to=change.to and _addressee(change.to, setting),
        look=place(change.look, setting.places() | {AWAY: AWAY}),
        target=place(target, setting.places()),
        by=place(change.by or (change.knows and OTHER), setting.actors()),
        feeling=feeling(change.feeling, FEELINGS),
        hide=feeling(change.hide) if isinstance(change.hide, str) else change.hide,
        behind=feeling(change.behind),
        gesture=change.gesture and known(change.gesture, {name: name for name in library.gesture}, "gesture"),
        knows=change.knows and known(change.knows, {name: name for name in library.event}, "event"),
    )


def adjusted(before: Adjustment, change: Change, speech: Speech) -> Adjustment:
    """Amounts add up, so that "bigger" twice is bigger still. Of the rest, the later note wins."""
    who = change.actor or speech.speaker
    after = replace(
        before,
        size=within(before.size * (change.size or 1), SIZES),
        pace=within(before.pace * (change.pace or 1), PACES),
        distance=within(before.distance * (change.distance or 1), DISTANCES),
        wait_s=within(before.wait_s + (change.wait or 0), WAITS_S),
        to=change.to or before.to,
        still=before.still or change.still,
    )
    if change.look:
        after = replace(
            after, look_away=change.look == AWAY, look_at="" if change.look == AWAY else change.look
        )
    if change.feeling:
        intensity = USUAL_INTENSITY if change.intensity is None else change.intensity
        after = replace(after, feeling=change.feeling, intensity=intensity)
    if change.gesture and change.gesture not in after.gestures:
        after = replace(after, gestures=(*after.gestures, change.gesture))
    if change.move:
        after = replace(after, moves=(*after.moves, Move(speech.line, who, change.move, change.target or "")))
    if change.hide is False:
        after = replace(after, mask=None, unmask=True)
    elif change.hide or change.behind:
        mask = ScriptedMask(change.hide if isinstance(change.hide, str) else "", change.behind or "")
        after = replace(after, mask=mask, unmask=False)
    if change.knows:
        belief = cues.Event(name=change.knows, by=change.by, to=who, witnesses=[who])
        after = replace(after, beliefs=(*after.beliefs, belief))
    return after


def known(name: str, choices: dict[str, str], kind: str) -> str:
    if actor_id(name) not in choices:
        raise UserError(f'There is no {kind} "{name}". {suggest(actor_id(name), choices)}', name)
    return choices[actor_id(name)]


def within(value: float, limits: tuple[float, float]) -> float:
    return round(min(max(value, limits[0]), limits[1]), 3)


def _other(who: str, setting: Setting) -> str:
    speech = setting.speech
    others = [other for other in setting.actor_ids() if other != who]
    if other := speech.speaker if who != speech.speaker else speech.to:
        return other
    if len(others) != 1:
        raise UserError(
            f"Line {speech.number} is spoken to nobody in particular, so say whom you mean by name."
        )
    return others[0]


def _addressee(name: str, setting: Setting) -> str:
    speech = setting.speech
    who = _other(speech.speaker, setting) if name == OTHER else known(name, setting.actors(), "character")
    if who == speech.speaker:
        raise UserError(f'"{who}" speaks line {speech.number}. Name someone else to say it to.')
    if who not in setting.actor_ids():
        raise UserError(f'"{who}" is not in the scene at line {speech.number}.')
    return who


def _seat(setting: Setting) -> str:
    seats = [piece.name for piece in setting.scene.set if isinstance(piece, cues.Seat)]
    if not seats:
        raise UserError("This scene has no seat. Mention a chair in its action.")
    return seats[0]
