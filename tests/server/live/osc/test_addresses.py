import json
import math
import struct
import subprocess
import time

import pytest
from msgspec import to_builtins
from pythonosc.osc_bundle_builder import OscBundleBuilder

from common.errors import UserError
from server.cues.parsing import parse_cue
from server.live.osc.addresses import cues_of
from server.live.osc.packets import read_message, split_packet
from tests.programs import require_program
from tests.server.live.listening import next_event, next_frame
from tests.server.live.serving import eventually, osc_message

BUNDLE = b"#bundle\0" + bytes(8)
CALM = osc_message("/offbook/ada/calm").dgram


def read(packet):
    return [cue for message in split_packet(packet) for cue in cues_of(read_message(message), ["theo"])]


def nested(packet, depth):
    for _ in range(depth):
        packet = BUNDLE + struct.pack(">i", len(packet)) + packet
    return packet


@pytest.mark.parametrize(
    ("address", "arguments", "fields"),
    [
        ("feel", ["anger", 0.8], {"emotion": "anger", "intensity": 0.8}),
        ("feel", ["sad"], {"emotion": "distress"}),
        ("feel", ["anger", 1, 1], {"emotion": "anger", "intensity": 1, "hold": True}),
        ("feel", ["anger", True, False], {"emotion": "anger", "intensity": 1}),
        ("feel/anger", [0.8], {"emotion": "anger", "intensity": 0.8, "hold": True, "overall": True}),
        ("feel/anger", [0], {"emotion": "anger", "intensity": 0, "hold": True, "overall": True}),
        ("mood", [-0.4, 0.6, 0], {"pleasure": -0.4, "arousal": 0.6, "dominance": 0}),
        ("mood/arousal", [0.0], {"arousal": 0, "hold": True}),
        ("temperament/neuroticism", [0.5], {"neuroticism": 0.5}),
        ("gain", ["noise", 0.5], {"layer": "noise", "value": 0.5}),
        ("gain/noise", [0.5], {"layer": "noise", "value": 0.5}),
        ("condition/drunk", [0.0], {"name": "drunk", "amount": 0.0}),
        ("look", ["theo"], {"target": "theo"}),
        ("look/theo", [1.0], {"target": "theo"}),
        ("look", [1, 2], {"target": [1, 2]}),
        ("look", [1, 2, 3], {"target": [1, 2, 3]}),
        ("look", [1, 2, 3, True], {"target": [1, 2, 3], "steady": True}),
        ("enter", [], {}),
        ("enter", [1.0], {}),
        ("enter", [0, 0], {"position": [0, 0]}),
        ("enter", [1, 2, 90], {"position": [1, 2], "facing": 90}),
        ("enter", [1, 2, "theo"], {"position": [1, 2], "facing": "theo"}),
        ("enter", [1, 2, 3, 90], {"position": [1, 2, 3], "facing": 90}),
        ("cut/facing", [0], {"facing": 0}),
        ("exit", [], {}),
        ("stop", [1], {}),
        ("calm", [True], {}),
        ("like/theo", [0], {"target": "theo", "value": 0}),
        ("walk", ["door"], {"to": "door"}),
        ("walk", ["door", 1.5], {"to": "door", "speed": 1.5}),
        ("walk", ["door", "theo"], {"to": "door", "facing": "theo"}),
        ("walk", [0, 8, 1.5], {"to": [0, 8], "speed": 1.5}),
        ("walk", [0, 1, 8, 1.5], {"to": [0, 1, 8], "speed": 1.5}),
        ("walk/to", [0, 1, 8], {"to": [0, 1, 8]}),
        ("walk/door", [1], {"to": "door"}),
        ("run", [0, 8], {"to": [0, 8]}),
        ("turn", [0], {"to": 0}),
        ("turn/by", [-90], {"by": -90}),
        ("turn/theo", [1], {"to": "theo"}),
        ("sit", ["stool"], {"on": "stool"}),
        ("stand", [], {}),
        ("reach", [0.25, 1, 0.5, "left"], {"target": [0.25, 1, 0.5], "hand": "left"}),
        ("point", ["theo", 2], {"target": "theo", "seconds": 2}),
        ("point/theo", [1], {"target": "theo"}),
        ("release", [1], {}),
        ("release/left", [1], {"hand": "left"}),
        ("say", ["You knew."], {"text": "You knew."}),
        (
            "say",
            ["Ты знал, 你好", "Mei", "espeak"],
            {"text": "Ты знал, 你好", "to": "Mei", "voice": "espeak"},
        ),
        ("say", ["Hello", "theo"], {"text": "Hello", "to": "theo"}),
        ("say", ["Hello", "Theo"], {"text": "Hello Theo"}),
        ("say", ["Gate", 12, "closes", "in", 2.5, "theo"], {"text": "Gate 12 closes in 2.5 theo"}),
        ("say", [0], {"text": "0"}),
        ("say", [123456789, "theo"], {"text": "123456789", "to": "theo"}),
        ("say/text", ["Hello", "theo"], {"text": "Hello theo"}),
        ("say/Welcome", [1], {"text": "Welcome"}),
        ("hush", [1], {}),
        ("listen", [1.0], {}),
        ("listen/theo", [1], {"to": "theo"}),
        ("think", [1.0], {}),
        ("think", [2.5], {"seconds": 2.5}),
        ("think/seconds", [1], {"seconds": 1}),
        ("take", ["cup", "left"], {"prop": "cup", "hand": "left"}),
        ("put", [], {}),
        ("put", ["table", "cup"], {"on": "table", "prop": "cup"}),
        ("give", ["theo"], {"to": "theo"}),
        ("gesture", ["wave"], {"name": "wave"}),
        ("gesture", ["wave", 0.5], {"name": "wave", "size": 0.5}),
        ("gesture", ["wave", "left"], {"name": "wave", "hand": "left"}),
        ("gesture/wave", [1], {"name": "wave"}),
        ("routine", ["pace", 3], {"name": "pace", "times": 3}),
        ("routine", ["greet", "theo"], {"name": "greet", "target": "theo"}),
        ("wait", [2], {"seconds": 2}),
        ("track", [0], {"weight": 0}),
        ("track", ["face", 1, 1], {"region": "face", "only": True}),
        ("track/left_arm", [0.5], {"region": "left_arm", "weight": 0.5}),
        ("pose/head", [0, 0, 0, 1], {"bones": {"head": [0, 0, 0, 1]}}),
        ("pose/jawOpen", [0], {"face": {"jawOpen": 0}}),
        ("pose/position", [1, 2], {"position": [1, 2]}),
        ("autonomy", [0], {"level": 0}),
        ("mask", [0], {"effort": 0}),
        ("mask", ["anger", "joy"], {"emotion": "anger", "behind": "joy"}),
        ("mask/anger", [0.5], {"emotion": "anger", "effort": 0.5}),
        ("need/thirst", [0], {"name": "thirst", "value": 0}),
        ("standard/honesty", [-1], {"name": "honesty", "value": -1}),
        ("senses/sight", [0], {"sight": 0}),
        ("drink/cup", [1], {"target": "cup"}),
        ("open/door", [1], {"thing": "door"}),
        ("throw", ["theo", "ball"], {"target": "theo", "prop": "ball"}),
        ("pour/cup", [1], {"into": "cup"}),
        ("strike", ["table"], {"on": "table"}),
        ("touch", ["theo", "kiss"], {"to": "theo", "how": "kiss"}),
        ("flee/theo", [1], {"target": "theo"}),
        ("calm", [None], {}),
        ("gesture/wave", [1, "id=q12"], {"name": "wave", "id": "q12"}),
        ("say", ["Hello", "there", "id=7"], {"text": "Hello there", "id": "7"}),
        ("say", ["id=7 is mine"], {"text": "id=7 is mine"}),
    ],
)
def test_arguments_fill_the_fields(address, arguments, fields):
    expected = parse_cue({"cue": address.split("/")[0], "actor": "ada", **fields})
    assert read(osc_message(f"/offbook/ada/{address}", *arguments).dgram) == [expected]


@pytest.mark.parametrize(
    ("cue", "arguments", "fields"),
    [
        ("mark", [1, 2, 90], {"position": [1, 2], "facing": 90}),
        ("seat", [1, 0, 2, 90, 0.5], {"position": [1, 0, 2], "facing": 90, "height": 0.5}),
        ("obstacle", [1.5, 2], {"position": [1.5, 2]}),
        ("obstacle", [1.5, 1, 2], {"position": [1.5, 1, 2]}),
        ("obstacle", [1.5, 0, 2, 90], {"position": [1.5, 0, 2], "facing": 90}),
        ("obstacle", [1, 0, 2, 3, 4, 5, 90], {"position": [1, 0, 2], "size": [3, 4, 5], "facing": 90}),
        ("obstacle", [1.5, 2, "table"], {"position": [1.5, 2], "shape": "table"}),
        ("prop", ["table", "book"], {"position": "table", "shape": "book"}),
        ("prop", [1, 1, 2, 90], {"position": [1, 1, 2], "facing": 90}),
        ("remove", [1], {}),
        (
            "nature",
            ["food", "small", "sweet", 0.5],
            {"kind": "food", "features": ["small", "sweet"], "smell": 0.5},
        ),
    ],
)
def test_a_set_cue_is_addressed_to_its_thing(cue, arguments, fields):
    expected = parse_cue({"cue": cue, "name": "crate", **fields})
    assert read(osc_message(f"/offbook/crate/{cue}", *arguments).dgram) == [expected]


@pytest.mark.parametrize(
    "address",
    [
        "enter",
        "exit",
        "stop",
        "calm",
        "look/theo",
        "stand",
        "walk/door",
        "gesture/wave",
        "cut/door",
        "hush",
        "listen",
        "think",
        "say/Welcome",
        "remove",
    ],
)
@pytest.mark.parametrize("release", [0, 0.0, False])
def test_a_buttons_release_does_nothing(address, release):
    assert read(osc_message(f"/offbook/ada/{address}", release).dgram) == []


def test_cues_to_the_whole_stage_have_its_address():
    def fields(address, *arguments):
        return [to_builtins(cue) for cue in cues_of(read_message(osc_message(address, *arguments).dgram))]

    assert fields("/offbook/stage/record", "scene") == [{"cue": "record", "name": "scene"}]
    assert fields("/offbook/stage/record", 0) == [{"cue": "record", "on": False}]
    assert fields("/offbook/stage/loop", 1, 2, 3) == [{"cue": "loop", "start": 2, "end": 3}]
    assert fields("/offbook/stage/seek", 0) == [{"cue": "seek", "to": 0}]
    assert fields("/offbook/stage/jump", 6) == [{"cue": "jump", "number": 6}]
    assert fields("/offbook/stage/jump/scene", 2) == [{"cue": "jump", "scene": 2}]
    assert fields("/offbook/stage/pause", 1) + fields("/offbook/stage/pause", 0) == [{"cue": "pause"}]
    for cue, fired in (("panic", {}), ("reload", {}), ("event/insult", {"name": "insult"})):
        pressed, released = (fields(f"/offbook/stage/{cue}", level) for level in (1, 0))
        assert (pressed, released) == ([{"cue": cue.partition("/")[0], **fired}], [])
    with pytest.raises(UserError, match="/offbook/stage/pause"):
        fields("/offbook/ada/pause")


def test_json_carries_any_cue_even_when_split_at_spaces():
    cue = {"cue": "feel", "actor": "ada", "emotion": "joy", "at": 3, "id": "a"}
    assert read(osc_message("/offbook/cue", *json.dumps(cue).split()).dgram) == [parse_cue(cue)]


@pytest.mark.parametrize("packet", [CALM[:-4], CALM[:-4] + b",I\0\0", nested(CALM, 8)], ids=repr)
def test_untagged_messages_impulses_and_bundles_are_read(packet):
    assert read(packet) == read(CALM) != []


@pytest.mark.parametrize(
    ("packet", "hint"),
    [
        (osc_message("/offbook/ada/feel", "anger", math.nan).dgram, "finite"),
        (osc_message("/offbook/ada/calm", math.inf).dgram, "finite"),
        (osc_message("/offbook/ada/feel", "anger", 8).dgram, "from 0 to 1"),
        (osc_message("/offbook/ada/feel").dgram, 'needs "emotion"'),
        (osc_message("/offbook/ada/fell", "anger").dgram, 'Did you mean "feel"'),
        (osc_message("/offbook/ada/gain", "noise", 1, 1).dgram, "takes: layer, value"),
        (osc_message("/offbook/ada/mood/pleasur", 0.5).dgram, 'Did you mean "pleasure"'),
        (osc_message("/offbook/ada/feel", b"blob").dgram, "text, numbers"),
        (osc_message("/offbook/ada/gesture", "wave", "lft").dgram, '"left" or "right"'),
        (osc_message("/offbook/ada/routine", "pace", 1.5).dgram, "whole number"),
        (osc_message("/offbook/ada/" + "a" * 300).dgram, "at most 256"),
        (osc_message("/offbook/ada/pose/head", 1).dgram, "quaternions"),
        (osc_message("/1/fader1", 0.5).dgram, "/offbook/ACTOR/CUE"),
        (osc_message("/offbook/ada/feel/joy", 0.5).dgram[:-1], "not a valid"),
        (b"/offbook/\xff\0\0", "UTF-8"),
        (b"", "not a valid"),
        (b"#bundle\0", "not a valid"),
        (BUNDLE + struct.pack(">i", -4), "not a valid"),
        (nested(CALM, 9), "at most 8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_packet_is_explained(packet, hint):
    with pytest.raises(UserError, match=hint):
        read(packet)


def test_a_time_tag_means_now_and_a_bad_message_spares_its_bundle(server):
    bundle = OscBundleBuilder(time.time() + 3600)
    bundle.add_content(osc_message("/offbook/ada/feel/nothing", 1))
    bundle.add_content(osc_message("/offbook/ada/gain/noise", 0.25))
    server.datagram(bundle.build().dgram)
    assert eventually(lambda: server.get("/api/actors/ada")["gains"]["noise"] == 0.25)


async def test_a_refusal_is_shown_and_the_frames_go_on(server, session):
    socket = await session.ws_connect(server.ws_url)
    server.datagram(b"\x1b[2Jnoise")
    assert "not a valid OSC" in (await next_event(socket, "cue.failed"))["error"]
    server.osc("/offbook/adda/calm")
    refusal = await next_event(socket, "cue.failed")
    assert refusal["error"].startswith('OSC /offbook/adda/calm: There is no actor "adda"')
    await next_frame(socket, lambda frame: frame.time > refusal["time"])
    eventually(lambda: refusal["error"] in server.output)
    assert "\x1b" not in server.output


def test_liblo_directs_an_actor(server):
    oscsend = [require_program("oscsend", "liblo (liblo-tools on Debian)"), "127.0.0.1", str(server.osc_port)]
    for message in ("enter iid 2 3 90", "mood/arousal f -0.5", "feel SfT fear 0.5"):
        subprocess.run([*oscsend, *f"/offbook/mei/{message}".split()], check=True)
    eventually(lambda: len(server.get("/api/actors")) == 3 and server.get("/api/actors/mei")["feelings"])
    mei = server.get("/api/actors/mei")
    assert (mei["position"], mei["facing"]) == (pytest.approx([2, 0, 3]), pytest.approx(90))
    assert mei["mood_held"] == ["arousal"]
    assert [(f["emotion"], f["intensity"], f["held"]) for f in mei["feelings"]] == [("fear", 0.5, True)]
