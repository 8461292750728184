"""A contact sheet of one actor in a take: a column for each moment, and a row for each view."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from common.arrays import Floats
from common.names import actor_id
from common.suggest import suggest
from server.pictures.sightlines import NEAR_M, apart_m, body_hides, may_hold, piece_hides
from server.pictures.studio import PosedBody, SetPiece, Studio
from server.pictures.views import frame_view
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.reader import ActorTrack, TakeReader

if TYPE_CHECKING:
    from PIL.Image import Image

TILE_WIDTH = 280
PAIR_TILE_WIDTH, PAIRED_M = 560, 1.15  # tiles are wider if someone comes this close, so that both fit
TILE_HEIGHTS = {"front": 440, "side": 440, "quarter": 440, "back": 440, "face": 280}


class StripFrame(NamedTuple):
    """The subject at one tick, and what is around it."""

    offsets: Floats
    subject: PosedBody
    others: list[PosedBody]
    things: list[SetPiece]


def choose_tracks(take: TakeReader, actor: str | None) -> list[ActorTrack]:
    actors = list(dict.fromkeys(track.id for track in take.tracks))
    if not actors:
        raise TakeError(f"{take.path} has no actors in it.")
    who = actor_id(actor) if actor else actors[0]
    if who not in actors:
        raise TakeError(f'There is no actor "{who}" in {take.path}. {suggest(who, actors)}')
    return take.tracks_of(who)


def filmstrip(
    take: TakeReader,
    tracks: Sequence[ActorTrack],
    ticks: Sequence[int],
    views: Sequence[str],
    labelled: bool,
    report: Callable[[float], None],
) -> "Image":
    for view in views:
        if view not in TILE_HEIGHTS:
            raise TakeError(f'There is no view "{view}". {suggest(view, TILE_HEIGHTS)}')
    frames = TakeFrames(take)
    moments = [_moment(frames, _track_at(take, tracks, tick), tick) for tick in ticks]
    paired = any(apart_m(moment.subject, other) < PAIRED_M for moment in moments for other in moment.others)
    width = PAIR_TILE_WIDTH if paired else TILE_WIDTH
    with Studio() as studio:
        from PIL import Image, ImageDraw

        sheet = Image.new("RGB", (width * len(ticks), sum(TILE_HEIGHTS[view] for view in views)))
        for column, (tick, moment) in enumerate(zip(ticks, moments, strict=True)):
            top = 0
            for view in views:
                sheet.paste(_draw_tile(studio, moment, view, width), (column * width, top))
                top += TILE_HEIGHTS[view]
            if labelled:
                ImageDraw.Draw(sheet).text((column * width + 8, 6), f"{tick / take.rate:.2f} s", font_size=14)
            report((column + 1) / len(ticks))
    return sheet


def _draw_tile(studio: Studio, moment: StripFrame, view: str, width: int) -> "Image":
    camera = frame_view(view, moment.offsets, moment.subject.pose)
    face = np.array(frame_view("face", moment.offsets, moment.subject.pose).target)
    others = [other for other in moment.others if view != "face" or not body_hides(other, face, camera)]
    things = [
        piece
        for piece in moment.things
        if not piece_hides(piece, face, camera) or any(may_hold(other, piece) for other in others)
    ]
    return studio.draw([moment.subject, *others], camera, (width, TILE_HEIGHTS[view]), things)


def _moment(frames: TakeFrames, track: ActorTrack, tick: int) -> StripFrame:
    frame = frames.picture(tick)
    actors = zip(frame.cast.members, frame.poses, strict=True)
    figures = {member.entrance: PosedBody(member.avatar.vrm, pose) for member, pose in actors}
    subject = figures.pop(track.number)
    others = [figure for figure in figures.values() if apart_m(subject, figure) < NEAR_M]
    things = [SetPiece(thing, *place) for thing, place in zip(frame.cast.things, frame.places, strict=True)]
    return StripFrame(frames.take.offsets(track), subject, others, things)


def _track_at(take: TakeReader, tracks: Sequence[ActorTrack], tick: int) -> ActorTrack:
    for track in tracks:
        if track.first_tick <= tick < track.end_tick:
            return track
    stays = ", ".join(f"{t.first_tick / take.rate:g} to {(t.end_tick - 1) / take.rate:.2f} s" for t in tracks)
    raise TakeError(
        f'"{tracks[0].id}" is not on stage at {tick / take.rate:g} s. Choose times within {stays}.'
    )
