"""A take's frames, each with the shot that automatic coverage gives it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from server.exports.plan import Plan
from server.exports.sampling import Stretch, places_in, poses_in, stretches
from server.pictures.studio import PosedBody, SetPiece, Shot, StagePicture, Studio

if TYPE_CHECKING:
    from PIL.Image import Image

Size = tuple[int, int]  # width and height in pixels

RUN_UP_S = 30  # followed before a span, so that it opens as the whole take would have it
MOMENTS_AT_ONCE = 50


def shoot(plan: Plan, studio: Studio, size: Size) -> Iterator[tuple[StagePicture, Shot]]:
    """One for each of the plan's frames. It reports progress as they are used."""
    early = math.floor(min(plan.start_s, Fraction(RUN_UP_S)) * plan.fps)
    moments = _moments(replace(plan, start_s=plan.start_s - early / plan.fps, report=lambda share: None))
    frame = -early
    while batch := list(islice(moments, MOMENTS_AT_ONCE)):
        for covered in zip(batch, studio.cover(batch, size[0] / size[1]), strict=True):
            if frame >= 0:
                yield covered
            frame += 1
            plan.report(max(frame, 0) / plan.frames)


def picture(studio: Studio, moment: StagePicture, shot: Shot, size: Size, subtitle: str = "") -> "Image":
    return studio.draw(list(moment.figures.values()), shot.camera, size, moment.things, subtitle)


def _moments(plan: Plan) -> Iterator[StagePicture]:
    take = plan.take
    cuts = {plan.frame_at(tick) for tick in take.cuts()}
    heard_until = take.tick_at(float(plan.start_s))

    for stretch in stretches(plan, range(plan.frames)):
        actors = [
            (t, stay, poses_in(plan, t, stretch))
            for t in take.tracks
            if _meet(stay := plan.frames_of(t), stretch)
        ]
        things = [
            (t, stay, places_in(plan, t, stretch))
            for t in take.thing_tracks
            if _meet(stay := plan.frames_of(t), stretch)
        ]
        for row, frame in enumerate(stretch.frames):
            tick = float(plan.ticks_at(np.array([frame]))[0])
            events = [event for _, event in take.timed_events(heard_until, int(tick) + 1)]
            heard_until = int(tick) + 1
            figures = {
                t.id: PosedBody(take.avatar_file(t), poses[row]) for t, stay, poses in actors if frame in stay
            }
            pieces = [SetPiece(t.thing, *places[row]) for t, stay, places in things if frame in stay]
            yield StagePicture(tick / take.rate, frame == 0 or frame in cuts, events, figures, pieces)


def _meet(frames: range, stretch: Stretch) -> bool:
    return frames.start < stretch.frames.stop and stretch.frames.start < frames.stop
