"""A take, and an actor in one of its frames, as plain data."""

import math
from datetime import UTC, datetime
from typing import Any

from affect.emotions import EMOTIONS, MOOD_AXES
from common.errors import UserError
from common.names import actor_id, display_name
from common.suggest import suggest
from motion.rig.quaternions import heading
from motion.rig.skeleton import HIPS
from server.stage.frame import Frame
from server.takes.lines import spoken_lines
from server.takes.reader import ActorTrack, TakeReader, ThingTrack


def describe_take(take: TakeReader) -> dict[str, Any]:
    def stay(track: ActorTrack | ThingTrack) -> dict[str, float]:
        return {"start": track.first_tick / take.rate, "end": track.end_tick / take.rate}

    facts = take.facts
    return {
        "take": take.path.name,
        "bytes": take.path.stat().st_size,
        "offbook": facts.offbook,
        "seconds": take.seconds,
        "ticks": take.ticks,
        "rate": take.rate,
        "seed": take.seed,
        "stage_time": facts.stage_time,
        "recorded": facts.wall_clock
        and datetime.fromtimestamp(facts.wall_clock, UTC).isoformat(timespec="milliseconds"),
        "actors": [{"id": t.id, "name": t.name, "body": take.body_name(t), **stay(t)} for t in take.tracks],
        "things": [
            {"id": t.thing.id, "kind": t.thing.kind, "shape": t.thing.shape, **stay(t)}
            for t in take.thing_tracks
        ],
        "lines": [
            {
                "actor": line.actor,
                "start": line.start_s,
                "end": line.end_s,
                "text": line.text,
                "cut": line.cut,
            }
            for line in spoken_lines(take)
        ],
        "cuts": [tick / take.rate for tick in take.cuts()],
        "cues": take.count("cues"),
        "events": take.count("events"),
    }


def speaker_names(take: TakeReader) -> dict[str, str]:
    """By id, for all who are seen, and then for those who are only heard."""
    names = {track.id: track.name for track in take.tracks}
    unseen = {clip.actor: display_name(clip.actor) for clip in take.clips() if clip.actor not in names}
    for _, event in take.timed_events(0, take.ticks) if unseen else ():
        who = str(event.get("actor"))
        name = event.get("name")
        if event["event"] == "speech.started" and who in unseen and isinstance(name, str):
            unseen[who] = name
    return names | unseen


def describe_actor(frame: Frame, name: str) -> dict[str, Any]:
    """Those of a live stage's answers that a frame holds. The hips stand in for the root."""
    ids = [member.id for member in frame.cast.members]
    who = actor_id(name)
    if who not in ids:
        advice = suggest(who, ids) if ids else "Seek to a time when there is."
        raise UserError(f'There is no actor "{who}" on stage at {frame.time:g} s. {advice}')
    member, pose = frame.cast.members[ids.index(who)], frame.poses[ids.index(who)]
    return {
        "id": who,
        "name": member.name,
        "body": member.avatar.name,
        "position": (pose["hips"] * (1, 0, 1)).tolist(),
        "facing": math.degrees(heading(pose["rotations"][HIPS])),
        "mood": dict(zip(MOOD_AXES, pose["mood"].tolist(), strict=True)),
        "emotions": {
            name: felt for name, felt in zip(EMOTIONS, pose["emotions"].tolist(), strict=True) if felt
        },
    }
