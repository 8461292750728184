"""A contact sheet of one actor in a take: a column for each moment, and a row for each view."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.transform import Rotation

from motion.core.compiled import Floats
from motion.core.tables import suggest
from motion.face.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, EYE, HEAD, HIPS, PARENTS
from server.pictures.studio import Camera, Figure, Studio
from server.stage.names import actor_id
from server.takes.format import TakeError
from server.takes.reader import Take, Track

if TYPE_CHECKING:
    from PIL.Image import Image

TILE_WIDTH = 280
TILE_HEIGHTS = {"front": 440, "side": 440, "quarter": 440, "back": 440, "face": 280}
BEARINGS_DEG = {"front": 0, "side": -90, "quarter": -35, "back": 180, "face": 0}
FIELD_OF_VIEW_DEG = 20.0
FRAMED_EYE_HEIGHTS, FRAMED_FACE_M = 1.24, 0.42
FACE_CAMERA_FOLLOWS = 0.5  # of the head's turn and tilt, so that the face shows and so does its attitude


def frame_view(view: str, offsets: Floats, pose: np.void) -> Camera:
    """A camera on one actor, placed by the way that its hips face."""
    turn, place = Rotation.from_quat(pose["rotations"][HIPS]), pose["hips"].astype(float)
    ahead = _level(turn.apply([0.0, 0.0, 1.0]))
    chain = _chain_to(EYE)
    if view == "face":
        for bone in chain[1 : chain.index(HEAD) + 1]:
            place, turn = (
                place + turn.apply(offsets[bone]),
                turn * Rotation.from_quat(pose["rotations"][bone]),
            )
        target, height = place + turn.apply(offsets[EYE] * (0, 0.8, 0.5)), FRAMED_FACE_M
        towards = ahead + FACE_CAMERA_FOLLOWS * (turn.apply([0.0, 0.0, 1.0]) - ahead)
    else:
        height = FRAMED_EYE_HEIGHTS * offsets[chain, 1].sum()
        target = np.array([place[0], 0.47 * height, place[2]])
        towards = Rotation.from_euler("y", BEARINGS_DEG[view], degrees=True).apply(ahead) + np.array(
            [0, 0.08, 0]
        )
    distance = height / 2 / np.tan(np.radians(FIELD_OF_VIEW_DEG / 2))
    position = target + towards / np.linalg.norm(towards) * distance
    return Camera(tuple(position), tuple(target), FIELD_OF_VIEW_DEG)


def _chain_to(bone: int) -> list[int]:
    return [*_chain_to(PARENTS[bone]), bone] if bone >= 0 else []


def _level(direction: Floats) -> Floats:
    flat: Floats = direction * (1, 0, 1)
    return flat / np.linalg.norm(flat)


def choose_tracks(take: Take, actor: str | None) -> list[Track]:
    actors = list(dict.fromkeys(track.id for track in take.tracks))
    if not actors:
        raise TakeError(f"{take.path} has no actors in it.")
    who = actor_id(actor) if actor else actors[0]
    if who not in actors:
        raise TakeError(f'There is no actor "{who}" in {take.path}. {suggest(who, actors)}')
    return take.tracks_of(who)


def filmstrip(
    take: Take,
    tracks: Sequence[Track],
    ticks: Sequence[int],
    views: Sequence[str],
    labelled: bool,
    report: Callable[[float], None],
) -> "Image":
    for view in views:
        if view not in TILE_HEIGHTS:
            raise TakeError(f'There is no view "{view}". {suggest(view, TILE_HEIGHTS)}')
    subjects = [_track_at(take, tracks, tick) for tick in ticks]
    with Studio(BONES, FACE_CHANNELS) as studio:
        from PIL import Image, ImageDraw

        sheet = Image.new("RGB", (TILE_WIDTH * len(ticks), sum(TILE_HEIGHTS[view] for view in views)))
        for column, (tick, track) in enumerate(zip(ticks, subjects, strict=True)):
            pose, top = take.poses(track, tick, tick + 1)[0], 0
            figure = Figure(take.avatar_file(track), pose["hips"], pose["rotations"], pose["face"])
            for view in views:
                camera = frame_view(view, take.offsets(track), pose)
                sheet.paste(
                    studio.draw([figure], camera, (TILE_WIDTH, TILE_HEIGHTS[view])),
                    (column * TILE_WIDTH, top),
                )
                top += TILE_HEIGHTS[view]
            if labelled:
                ImageDraw.Draw(sheet).text(
                    (column * TILE_WIDTH + 8, 6), f"{tick / take.rate:.2f} s", font_size=14
                )
            report((column + 1) / len(ticks))
    return sheet


def _track_at(take: Take, tracks: Sequence[Track], tick: int) -> Track:
    for track in tracks:
        if track.first_tick <= tick < track.end_tick:
            return track
    stays = ", ".join(f"{t.first_tick / take.rate:g} to {(t.end_tick - 1) / take.rate:.2f} s" for t in tracks)
    raise TakeError(
        f'"{tracks[0].id}" is not on stage at {tick / take.rate:g} s. Choose times within {stays}.'
    )
