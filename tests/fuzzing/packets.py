"""OSC messages, and trackers' packets. An input is a run of datagrams, as a line of hex each."""

import struct
from contextlib import closing
from functools import cache, partial

from common.errors import UserError
from server.live.network.guard import Guard
from server.live.osc.addresses import cues_of
from server.live.osc.packets import read_message, split_packet
from server.live.osc.patterns import expand
from server.live.tracking.reading import NotTracking
from server.live.tracking.trackers import Trackers
from tests.acting import act, cue, held, stage_with
from tests.fuzzing.cues import CUES_IN_A_RUN, OPENING, any_cue
from tests.fuzzing.mutation import as_json, mutated_bytes, mutated_text
from tests.fuzzing.properties import RATE, Reader, check_stage, run
from tests.server.live.serving import osc_message
from tests.server.live.tracking.tracked import as_live_link, as_vmc

PATTERNS = ["*", "?", "{ada,theo}", "[a-z]*", "[!", "[z-a]", "{,}", "/", "//", "*" * 40]
ENCODERS = {"vmc": as_vmc, "livelink": as_live_link}


def _as_osc(made, dice):
    """In one of the forms that a desk would send it."""
    if dice.random() < 0.1:
        return osc_message("/offbook/cue", as_json(made)).dgram
    kind, subject = made.pop("cue", ""), made.pop("actor", None) or made.pop("name", "stage")
    values = [part for value in made.values() for part in (value if isinstance(value, list) else [value])]
    arguments = [
        v for v in values if isinstance(v, str) or (isinstance(v, int | float) and not abs(v) > 1e18)
    ]
    address = f"/offbook/{subject}/{kind}"
    if arguments and dice.random() < 0.3:
        address += f"/{arguments.pop(0)}"
    if dice.random() < 0.2:
        address = address.replace(dice.choice(address.split("/")[1:]), dice.choice(PATTERNS), 1)
    if dice.random() < 0.1:
        address = mutated_text(address, dice, PATTERNS)
    address, *arguments = (v.replace("\0", "") if isinstance(v, str) else v for v in (address, *arguments))
    return osc_message(address or "/", *arguments).dgram


def make_osc(dice):
    packets = []
    for _ in range(CUES_IN_A_RUN):
        packet = _as_osc(any_cue(dice), dice)
        for _ in range(dice.choice([0, 0, 0, 0, 0, 1, 2, 9])):
            packet = b"#bundle\0" + struct.pack(">QI", 1, len(packet)) + packet
        packets.append(mutated_bytes(packet, dice) if dice.random() < 0.15 else packet)
    return _as_lines(packets)


def use_osc(path, tally):
    """As the door does, which would log a fault and go on."""
    stage = stage_with(*OPENING, rate=RATE)
    for packet in _packets_in(path):
        with tally.attempt(UserError):
            for message in map(read_message, split_packet(packet)):
                for address in expand(message.address, stage.world.cast):
                    stage.take(cues_of(message._replace(address=address), stage.checker().kinds))
            run(stage, 2)
    check_stage(stage)


@cache
def _tracked(kind):
    waving = act(held("joy"), cue("gesture", name="wave"), cue("walk", to=[1.5, 1]), seconds=1)
    return [packet for packets in ENCODERS[kind](waving)[::6] for packet in packets]


def make_tracking(kind, dice):
    return _as_lines(mutated_bytes(p, dice) if dice.random() < 0.7 else p for p in _tracked(kind))


def use_tracking(kind, path, tally):
    stage = stage_with(cue("enter"))
    with closing(Trackers("127.0.0.1", Guard())) as trackers:
        feed = trackers.add(kind, "ada=0")
        for packet in _packets_in(path):
            with tally.attempt(NotTracking):
                feed.hear(packet, "127.0.0.1", stage.time)
            trackers._move(
                stage, "ada", [feed] * feed.is_live(stage.time), stage.time
            )  # `drive` hides faults
            run(stage, 1)
    check_stage(stage)


def _as_lines(packets):
    return "\n".join(packet.hex() for packet in packets).encode()


def _packets_in(path):
    return map(bytes.fromhex, path.read_text(encoding="ascii").split("\n"))


READERS = {
    "osc": Reader(".hex", make_osc, use_osc),
    **{kind: Reader(".hex", partial(make_tracking, kind), partial(use_tracking, kind)) for kind in ENCODERS},
}
