"""A stage that follows trackers with no sockets between, on the stage's own clock."""

from contextlib import closing

from server.live.network.guard import Guard
from server.live.outputs.live_link import LiveLinkStream
from server.live.outputs.targets import LiveLinkTarget, VmcTarget
from server.live.outputs.vmc import VmcEncoder
from server.live.tracking.trackers import Trackers
from tests.acting import RATE, Performance, cue, stage_with


def as_vmc(performance, **settings):
    """For each tick, the datagrams that our own output would send."""
    encoder = VmcEncoder(VmcTarget(("ada",), "", 0, **settings), performance.avatar)
    return [encoder.encode(performance.poses, row, 0.0) for row in range(len(performance.poses))]


def as_live_link(performance):
    stream = LiveLinkStream(LiveLinkTarget((performance.actor,), "", 0), RATE)
    stream.recast({0: performance.frames[0].cast.members[0]}, performance.frames[0].cast)
    return [stream.encode(frame) for frame in performance.frames]


def tracked(streams, *cues, actor="ada"):
    """`streams` maps a protocol, with any settings after it, to its datagrams for each tick."""
    entrance = [] if any(c["cue"] == "enter" for c in cues) else [cue("enter", actor)]
    stage, frames = stage_with(*entrance, *cues, seed=1), []
    with closing(Trackers("127.0.0.1", Guard())) as trackers:
        wishes = (wish.partition(",") for wish in streams)
        feeds = [trackers.add(kind, f"{actor}=0{comma}{settings}") for kind, comma, settings in wishes]
        for arrivals in zip(*streams.values(), strict=True):
            for feed, datagrams in zip(feeds, arrivals, strict=True):
                for datagram in datagrams:
                    feed.hear(datagram, "127.0.0.1", stage.time)
            trackers.drive(stage, stage.time)
            frames.append(stage.step())
    return Performance(frames, actor)


def dropped(stream, start_s, end_s):
    return [[] if start_s <= tick / RATE < end_s else sent for tick, sent in enumerate(stream)]
