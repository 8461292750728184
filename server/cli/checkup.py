"""Try each thing that a live stage needs, and say how it went."""

import http.client
import json
import platform
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from common.errors import UserError
from server import cues
from server.avatars.registry import Avatar, admit_file, avatar_named
from server.avatars.report import report_on
from server.clips.registry import CLIP_SUFFIXES, admit_all
from server.live.http.page import page_files
from server.live.network.ports import AddressError, open_http_port, open_osc_port
from server.live.output_manager import OutputManager
from server.live.sound.device import default_device_name
from server.shows.perform import SHEET_SUFFIXES, read_input
from voice.casting import CAST, first_start_note
from voice.orders import Directed, Sentence, VoiceError
from voice.worker import VoiceWorker

FINE, NOTE, FAULT = "ok", "note", "FAULT"
LOOPBACK, PATIENCE_S = "127.0.0.1", 3.0
OFTEN_LATE = 0.02  # of the ticks


class Finding(NamedTuple):
    verdict: str
    text: str


def examine(port: int, osc_port: int, token: str | None, files: list[Path]) -> Iterator[Finding]:
    yield Finding(
        FINE, f"Offbook {version('offbook')} on Python {platform.python_version()}, {platform.system()}."
    )
    if "/index.html" not in page_files():
        yield Finding(FAULT, "The browser stage is not built. Install Offbook again.")
    yield from _ports(port, osc_port, token)
    voices = set(CAST)
    for path in files:
        try:
            yield from _file(path, voices)
        except UserError as error:
            yield Finding(FAULT, str(error))
    yield from _voices(voices)
    try:
        yield Finding(FINE, f"--sound default would play on {default_device_name()}.")
    except AddressError as error:
        yield Finding(NOTE, f"{error} The page plays speech without it.")


def _ports(port: int, osc_port: int, token: str | None) -> Iterator[Finding]:
    try:
        open_http_port(LOOPBACK, port).close()
    except AddressError as error:
        yield from _running_server(port, token, str(error))
        return
    try:
        open_osc_port(LOOPBACK, osc_port).close()
        yield Finding(
            FINE, f"TCP port {port} and UDP port {osc_port} are free, so no server is running there."
        )
    except AddressError as error:
        yield Finding(FAULT, str(error))


def _running_server(port: int, token: str | None, otherwise: str) -> Iterator[Finding]:
    try:
        status, outputs = _get(port, "/api/status", token), _get(port, "/api/outputs", token)
        if "token" in status.get("error", ""):
            yield Finding(NOTE, f"A server is running on port {port}. Give --token to look at it.")
            return
        late = status["late_ticks"]
        ticks = max(status["tick"], 1)
        yield Finding(
            FINE,
            f"A server is running on port {port}: {status['actors']} actors, {status['clients']} clients.",
        )
    except (OSError, http.client.HTTPException, ValueError, LookupError, AttributeError):
        yield Finding(FAULT, otherwise)
        return
    if late > OFTEN_LATE * ticks:
        yield Finding(
            NOTE, f"{late:,} of its {ticks:,} ticks were late. Lower --rate, or close other programs."
        )
    if not outputs:
        yield Finding(NOTE, "It has no outputs, so only the page and WebSocket clients see it.")
    for output in outputs:
        verdict = FAULT if output["problem"] else FINE
        yield Finding(
            verdict, f"{output['label']}: {output['packets']:,} packets. {output['problem'] or ''}".strip()
        )


def _get(port: int, path: str, token: str | None) -> Any:
    # Not urllib, which would go through a proxy.
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=PATIENCE_S)) as connection:
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
        return json.load(connection.getresponse())


def _file(path: Path, voices: set[str]) -> Iterator[Finding]:
    """Adds the voices that a show names."""
    if path.suffix.lower() in CLIP_SUFFIXES and path.suffix.lower() != ".glb":  # which may be an avatar
        yield Finding(FINE, f"{path} can be played. Animations: {len(admit_all(path)):,}.")
        return
    if path.suffix.lower() not in (".toml", *SHEET_SUFFIXES):
        yield from _avatar(admit_file(path))
        return
    show = read_input(path, None)
    voices.update(cue.voice for cue in show.cues if isinstance(cue, cues.Enter | cues.Say) and cue.voice)
    for body in sorted(
        {cue.body for cue in show.cues if isinstance(cue, cues.Enter | cues.Wear) and cue.body}
    ):
        yield from _avatar(avatar_named(body))
    with closing(OutputManager(rate=60)) as outputs:
        for kind, target in show.outputs:
            outputs.add(kind, target, show.folder)
    yield Finding(FINE, f"{path} can be read, and its {len(show.outputs)} outputs can be opened.")


def _avatar(avatar: Avatar) -> Iterator[Finding]:
    if avatar.origin:
        costs = report_on(avatar.origin, avatar.rig).costs
        yield Finding(NOTE if costs else FINE, " ".join([f'The avatar "{avatar.name}" can be worn.', *costs]))


def _voices(names: set[str]) -> Iterator[Finding]:
    with VoiceWorker() as worker:
        for name in sorted(names):
            try:
                worker.submit(Sentence((Directed("Ready."),), name)).result()
                yield Finding(FINE, f'The voice "{name}" speaks.')
            except VoiceError as error:
                yield Finding(FAULT, f'The voice "{name}" fails. {error}')
    if note := first_start_note():
        yield Finding(NOTE, note)
