"""Tells sound files by their first bytes, and parts those that were joined end to end.

A streaming voice service sends each chunk as a whole file. FFmpeg would stop after the first, or stumble.
"""

import re
from typing import NamedTuple

from voice.orders import VoiceError

FORMATS = "WAV, FLAC, OGG, MP3, M4A or WebM"
SEND_WHOLE = f"Send a whole {FORMATS} file."
MAX_JOINED = 6000  # ten minutes of tenths of a second
WHOLE_SHARE = 0.95  # of the length in the header
UNKNOWN_BYTES = 100_000_000  # a WAV that was streamed claims nothing, or more than this

_ID3 = rb"ID3[\x02-\x04]\0[\0-\xf0][\0-\x7f]{4}"
_MP3_LENGTH = rb"\xff[\xe2-\xfb].{2,4}\0{9,32}(?:Xing|Info)"
_FLAGS_FRAMES_AND_BYTES = rb"\0\0\0[\x03\x07\x0b\x0f]....(....)"
# How a file starts, by the name of FFmpeg's reader. No other reader is ever used, so no playlist is followed.
_STARTS = {
    "wav": rb"R(?:IFF|IFX|F64)....WAVE",
    "w64": rb"riff\x2e\x91\xcf\x11",
    "aiff": rb"FORM....AIF[FC]",
    "caf": rb"caff\0\x01\0\0",
    "au": rb"\.snd\0\0",
    "flac": rb"fLaC[\0\x80]\0\0\x22",
    "ogg": rb"OggS\0\x02(?:.{0,256}?OggS\0\x02){0,8}",  # each of its tracks has a first page
    "matroska": rb"\x1a\x45\xdf\xa3.{1,40}(?:webm|matroska)",
    "mov": rb"\0\0\0.ftyp",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "mp3": rb"\xff[\xe2-\xff]",
}
# Every frame of these two starts as a file does, so a new file is known only by its tags.
_NEXT_STARTS = _STARTS | {"aac": _ID3, "mp3": _ID3 + b"|" + _MP3_LENGTH}


class SoundFile(NamedTuple):
    kind: str
    data: bytes

    def is_cut_short(self) -> bool:
        return self._last_page_is_broken() or len(self.data) < WHOLE_SHARE * self._stated_bytes()

    def outgrew_its_header(self) -> bool:
        """As a WAV does whose header was sent with its first chunk."""
        stated = self._stated_bytes()
        return 0 < stated < WHOLE_SHARE * len(self.data) and not self.data.startswith(b"ID3", stated)

    def _stated_bytes(self) -> int:
        """0 if it does not know."""
        stated = 0
        if self.data.startswith((b"RIFF", b"FORM")):
            stated = 8 + int.from_bytes(self.data[4:8], "little" if self.kind == "wav" else "big")
        elif found := _compiled(_MP3_LENGTH + _FLAGS_FRAMES_AND_BYTES).match(self.data):
            stated = int.from_bytes(found[1])
        return stated if stated < UNKNOWN_BYTES else 0

    def _last_page_is_broken(self) -> bool:
        """An Ogg page is 26 bytes, a count of its segments, their sizes, and the segments."""
        if self.kind != "ogg":
            return False
        rest = self.data[self.data.rfind(b"OggS\0") + 26 :]
        return not rest or len(rest) < 1 + rest[0] + sum(rest[1 : 1 + rest[0]])


def is_sound_file(audio: bytes) -> bool:
    return any(_compiled(start).match(audio) for start in (_ID3, *_STARTS.values()))


def joined_files(audio: bytes) -> list[SoundFile]:
    """Without their ID3 tags, whose pictures could hold anything."""
    files = list[SoundFile]()
    at = 0
    for _ in range(2 * MAX_JOINED):  # each may have a tag
        if at >= len(audio):
            return files
        if tag := _compiled(_ID3).match(audio, at):
            at = tag.end() + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[0][-4:])))
            if padding := _compiled(rb"3DI.{7}|\0+(?=\xff|ID3)").match(
                audio, at
            ):  # its footer, or stray zeros
                at = padding.end()
        else:
            files.append(_file_at(audio, at))
            at += len(files[-1].data)
    raise VoiceError(f"The audio is over {MAX_JOINED:,} files, joined. Send fewer and longer ones.")


def _file_at(audio: bytes, at: int) -> SoundFile:
    for kind, start in _STARTS.items():
        if head := _compiled(start).match(audio, at):
            following = _compiled(_NEXT_STARTS[kind]).search(audio, head.end())
            return SoundFile(kind, audio[at : following.start() if following else None])
    raise VoiceError(f"The audio is damaged, or is not audio. {SEND_WHOLE}")


def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern, re.DOTALL)
