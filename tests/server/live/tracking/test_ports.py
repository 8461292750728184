import asyncio
import socket
from contextlib import AsyncExitStack, closing

import pytest
from pylivelinkface import FaceBlendShape, PyLiveLinkFace
from scipy.spatial.transform import Rotation
from vmcp import protocol
from vmcp.osc import OSC
from vmcp.osc.backend.osc4py3 import as_eventloop
from vmcp.osc.typing import Message
from vmcp.typing import BlendShapeKey, Bone, CoordinateVector, Quaternion

from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.skeleton import BONE_INDEX
from server.live.network.guard import Guard
from server.live.network.ports import AddressError
from server.live.tracking.trackers import Trackers
from tests.server.live.listening import next_event, next_frame
from tests.server.live.serving import PATIENCE_S, serving


class Presets(BlendShapeKey):
    JOY = "Joy"


def turn_deg(actor, *bones):
    turn = Rotation.identity()
    for bone in bones:
        turn *= Rotation.from_quat(actor.rotations[BONE_INDEX[bone]])
    return turn.as_euler("YXZ", degrees=True)


@pytest.mark.slow
async def test_other_peoples_senders_move_two_actors_until_they_stop(tmp_path, session):
    show = tmp_path / "show.toml"
    show.write_text('[cast.ada]\n[cast.theo]\n[tracking]\nvmc = ["ada=0"]', encoding="utf-8")
    phone, stranger = PyLiveLinkFace("Phone"), PyLiveLinkFace("Stranger")
    for shape, value in {"JawOpen": 0.7, "HeadYaw": 0.5, "HeadPitch": 0.2}.items():
        phone.set_blendshape(FaceBlendShape[shape], value, no_filter=True)
    # In Unity's space, this raises the left arm by 60 degrees.
    raised = CoordinateVector(0.0, 0.0, 0.0), Quaternion(0.0, 0.0, -0.5, 0.866)
    frame = (
        protocol.root_transform(CoordinateVector.identity(), Quaternion.identity()),
        protocol.bone_transform(Bone.LEFT_UPPER_ARM, *raised),
        protocol.blendshape(Presets.JOY, 1.0),
        protocol.blendshape_apply(),
    )

    with (
        serving(show, "--track-livelink", "theo=0,subject=Phone") as server,
        socket.socket(type=socket.SOCK_DGRAM) as plain,
        OSC(as_eventloop).open() as osc,
    ):
        vmc_port, face_port = (feed["port"] for feed in server.get("/api/status")["tracking"])
        assert f"VMC tracking of ada: UDP port {vmc_port}" in server.output
        sender = osc.create_sender("127.0.0.1", vmc_port, "tracker").open()
        stream = await session.ws_connect(server.ws_url)

        def is_followed(shown):
            sender.send(Message(*message) for message in frame)
            osc.run()
            for face in (phone, stranger):
                plain.sendto(face.encode(), ("127.0.0.1", face_port))
            ada, theo = shown.actors
            return (
                turn_deg(ada, "leftUpperArm") == pytest.approx([0, 0, 60], abs=1)
                and turn_deg(theo, "neck", "head") == pytest.approx([28.6, -11.5, 0], abs=1)
                and ada.face[CHANNEL_INDEX["mouthSmileLeft"]] > 0.8
                and theo.face[CHANNEL_INDEX["jawOpen"]] > 0.69
            )

        await next_frame(stream, is_followed)
        plain.sendto(phone.encode(), ("127.0.0.1", vmc_port))
        assert (await next_event(stream, "tracking.stopped"))["protocol"] in ("vmc", "livelink")
        await next_frame(stream, lambda shown: shown.actors[1].face[CHANNEL_INDEX["jawOpen"]] < 0.1)
        assert "It is not VMC." in server.output and "Traceback" not in server.output


async def test_a_sender_that_is_not_admitted_is_ignored(caplog):
    class Closed(Guard):
        def allows_osc(self, sender):
            return False

    with closing(Trackers("127.0.0.1", Closed())) as trackers, socket.socket(type=socket.SOCK_DGRAM) as plain:
        trackers.add("livelink", "ada=0")
        async with AsyncExitStack() as stack, asyncio.timeout(PATIENCE_S):
            await trackers.listen(stack)
            plain.sendto(PyLiveLinkFace().encode(), ("127.0.0.1", trackers.status()[0]["port"]))
            while "--osc-allow 127.0.0.1" not in caplog.text:
                await asyncio.sleep(0.01)
        assert trackers.status()[0]["packets"] == 0


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("ada", "ACTOR=PORT"),
        ("ada=127.0.0.1:39539", "ACTOR=PORT"),
        ("ada=70000", "ACTOR=PORT"),
        ("ada=0,regions=face+haed", 'Did you mean "head"'),
        ("ada=0,subject=Me", "no setting"),
        ("ada={taken}", "takes Live Link Face"),
    ],
)
def test_a_mistaken_option_is_explained(written, hint):
    with closing(Trackers("127.0.0.1", Guard())) as trackers, pytest.raises(AddressError, match=hint):
        trackers.add("livelink", "theo=0")
        trackers.add("vmc", written.format(taken=trackers.status()[0]["port"]))
