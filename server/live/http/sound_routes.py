"""Sound files over HTTP: a recording in, for an actor to say, and each clip out."""

import asyncio
import struct
from collections.abc import Callable
from typing import Any

import msgspec
from aiohttp import web

from common.errors import UserError
from server.cues import MAX_AUDIO_BYTES, Cue
from server.cues.parsing import parse_cue
from server.live.http.uploads import UPLOAD, read_upload
from server.live.tick import counters
from server.live.tick.ticker import Ticker
from server.stage.frame import Clip
from voice.hearing.sound_files import FORMATS, is_sound_file
from voice.speech import SpeechAudio

WRITE_BYTES = 1 << 16
TOO_LARGE = f"A sound file can be at most {MAX_AUDIO_BYTES // 10**6} MB. Compress it, or cut it into lines."
HOW_TO_UPLOAD = f"Send a {FORMATS} file itself as the body, as `curl --data-binary @line.wav` does."

_WAV_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
_SWITCHES, _JSON_FIELDS = (
    ("queue", "interrupt", "gestures", "open"),
    ("at", "pcm_rate", "timings", "pace", "size"),
)
_SWITCH_WORDS = {"true": True, "1": True, "false": False, "0": False}


class SoundRoutes:
    def __init__(self, ticker: Ticker, find_clip: Callable[[int], Clip | None]) -> None:
        self._ticker, self._find_clip = ticker, find_clip

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/actors/{name}/say", self.say, name=f"{UPLOAD}-sound"),
            web.get(r"/audio/{number:[0-9]{1,18}}.wav", self.clip, allow_head=False),
        ]

    async def say(self, request: web.Request) -> web.Response:
        with counters.http_refusals.count_exceptions():
            await self._ticker.take([await _read_say(request)], request.remote)
        return web.json_response({"taken": 1})

    async def clip(self, request: web.Request) -> web.StreamResponse:
        clip = self._find_clip(int(request.match_info["number"]))
        if clip is None:
            raise web.HTTPNotFound(text="There is no such clip now. Fetch each soon after its event.")
        header = _wav_header(clip.speech)
        pcm = memoryview(clip.speech.pcm)
        # A restarted server uses the same numbers again.
        response = web.StreamResponse(headers={"Content-Type": "audio/wav", "Cache-Control": "no-store"})
        response.content_length = len(header) + len(pcm)
        await response.prepare(request)
        try:
            await response.write(header)
            for start in range(0, len(pcm), WRITE_BYTES):
                await response.write(pcm[start : start + WRITE_BYTES])
                await asyncio.sleep(0)  # a write to a quick reader never yields to the frames
        except ConnectionError:
            pass  # as when the line is cancelled, and its listener stops fetching
        return response


async def _read_say(request: web.Request) -> Cue:
    fields = {name.lower(): _value(name.lower(), text) for name, text in request.query.items()}
    fields.pop("token", None)
    audio = await read_upload(request, MAX_AUDIO_BYTES, TOO_LARGE)
    if audio and "pcm_rate" not in fields and not is_sound_file(audio):
        raise UserError(f'This is not a sound file. {HOW_TO_UPLOAD} Bare samples need "pcm_rate".')
    if not audio and fields.get("open") is not True:
        raise UserError(f"The body is empty. {HOW_TO_UPLOAD}")
    return parse_cue(fields | {"cue": "say", "actor": request.match_info["name"], "audio": audio})


def _value(name: str, text: str) -> Any:
    """What cannot be read stays text, for the cue's own check to explain."""
    if name in _SWITCHES:
        return _SWITCH_WORDS.get(text.lower(), text)
    try:
        return msgspec.json.decode(text) if name in _JSON_FIELDS else text
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return text


def _wav_header(speech: SpeechAudio) -> bytes:
    size = len(speech.pcm)
    rate = speech.sample_rate
    mono_16_bit = 1, 1, rate, 2 * rate, 2, 16
    whole = _WAV_HEADER.size - 8 + size
    return _WAV_HEADER.pack(b"RIFF", whole, b"WAVE", b"fmt ", 16, *mono_16_bit, b"data", size)
