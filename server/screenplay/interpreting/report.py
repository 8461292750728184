"""A play in words, for its writer to check."""

from collections.abc import Iterator

from server.cues import cue_name, own_fields
from server.screenplay.play import Move, Play, Remark, Scene, Speech

_MARGIN = " " * 7


def report(play: Play) -> Iterator[str]:
    yield play.title
    yield from ["", "Cast"] if play.characters else []
    for character in play.characters:
        yield f"{_MARGIN}{character.name} ({character.id}): body {character.body}, voice {character.voice}"
    yield from ["", "Backstory"] if play.backstory else []
    for cue in play.backstory:
        fields = ", ".join(f"{name} {_shown(value)}" for name, value in own_fields(cue).items())
        yield (
            f"{_MARGIN}{getattr(cue, 'actor', '')} {cue_name(cue)}: ".replace(f"{_MARGIN} ", _MARGIN) + fields
        )
    for scene in play.scenes:
        yield from _scene(scene)
    yield from _remarks("Description, which is not performed", play.description, why=False)
    yield from _remarks("Not understood", play.not_understood, why=True)


def _shown(value: object) -> str:
    return " and ".join(value) if isinstance(value, list) else str(value)


def _scene(scene: Scene) -> Iterator[str]:
    story = ", ".join(filter(None, (scene.story.theme, scene.story.time, scene.story.place)))
    yield from ("", f"{scene.line:5}  {scene.heading or 'The opening'}  ({story})")
    yield f"{_MARGIN}set: {', '.join(piece.name for piece in scene.set)}"
    for who in dict.fromkeys((*scene.present, *scene.holding)):
        how = ["is on stage" if who in scene.present else "will enter"]
        how += [f"on {scene.seated[who]}"] if who in scene.seated else []
        how += [f"holding {prop}" for prop in scene.holding.get(who, ())]
        yield f"{_MARGIN}{who} {', '.join(how)}"
    for beat in scene.beats:
        yield from _speech(beat) if isinstance(beat, Speech) else [f"{beat.line:5}  - {_move(beat)}"]


def _speech(speech: Speech) -> Iterator[str]:
    mask = speech.mask
    how = [
        speech.act + (f" about {speech.topic}" if speech.topic else ""),
        f"{speech.feeling} {speech.intensity:g}{'?' if not speech.written_feeling else ''}"
        if speech.feeling
        else "",
        f"hiding {mask.emotion or 'all'}{f' behind {mask.behind}' if mask.behind else ''}" if mask else "",
        "" if speech.presence == "on_stage" else speech.presence.replace("_", " "),
        *(name.replace("_", " ") for name in ("dual", "cuts_in", "aside") if getattr(speech, name)),
        *(f"{name} {getattr(speech, name):g}" for name in ("pace", "size") if getattr(speech, name) != 1),
    ]
    manner = ", ".join(part.strip() for part in how if part)
    to = f" to {speech.to}" if speech.to else ""
    who = f"{speech.speaker}{to}{f' ({manner})' if manner else ''}"
    yield f"{speech.line:5}  {speech.number}. {who}: {speech.text}"
    yield from (f"{_MARGIN}   note: {note}" for note in speech.notes)
    for move in speech.moves:
        yield f"{_MARGIN}   {f'after word {move.word}' if move.word else 'meanwhile'}: {_move(move)}"


def _move(move: Move) -> str:
    amount, target = f"{move.amount:g}" if move.amount else "", f"> {move.target}" if move.target else ""
    parts = (
        "and" if move.together else "",
        move.who,
        move.verb.replace("_", " "),
        move.name,
        move.prop,
        amount,
        target,
    )
    return " ".join(filter(None, parts))


def _remarks(title: str, remarks: tuple[Remark, ...], why: bool) -> Iterator[str]:
    yield from ["", title] if remarks else []
    for remark in remarks:
        yield f"{remark.line:5}  {remark.text}{f'  <- {remark.why}' if why else ''}"
