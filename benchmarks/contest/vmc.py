"""One actor's VMC frame, by our encoder and by python-osc's builders."""

from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from benchmarks.contest.task import seconds_each
from server.live.outputs.targets import VmcTarget
from server.live.outputs.vmc import VmcEncoder
from server.stage.frame import Frame


class OurVmc:
    def __init__(self, frame: Frame) -> None:
        self._encoder = VmcEncoder(VmcTarget(("a0",), "", 0), frame.cast.members[0].avatar)
        self._poses = frame.poses

    def encode(self) -> list[bytes]:
        return self._encoder.encode(self._poses, 0, 0.0)

    def round(self) -> float:
        return seconds_each(self.encode, 20_000)

    def error_m(self) -> None:
        return None


class PythonOsc:
    """It is handed the finished numbers, where ours must first convert the pose."""

    def __init__(self, datagrams: list[bytes]) -> None:
        self._bundles = [[(m.address, m.params) for m in OscBundle(datagram)] for datagram in datagrams]
        if self.encode() != datagrams:
            raise SystemExit("python-osc builds other bytes than ours.")

    def encode(self) -> list[bytes]:
        datagrams = []
        for messages in self._bundles:
            bundle = OscBundleBuilder(IMMEDIATELY)
            for address, values in messages:
                message = OscMessageBuilder(address)
                for value in values:
                    message.add_arg(value)
                bundle.add_content(message.build())
            datagrams.append(bundle.build().dgram)
        return datagrams

    def round(self) -> float:
        return seconds_each(self.encode, 40)

    def error_m(self) -> None:
        return None
