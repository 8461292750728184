"""Sound as browsers, phones, pipes and streaming voice services write it."""

import io
import socket
import time
from pathlib import Path

import av
import numpy as np
import pytest

from tests.sounds import tone, wav_of
from voice.hearing.decoding import decode
from voice.hearing.sound_files import is_sound_file
from voice.orders import VoiceError

FIXTURES = Path(__file__).parent.parent / "fixtures" / "audio"
RATE, PITCHES_HZ = 24_000, (200, 400, 800)
MP3_PADDING_S = 0.07  # some versions of the encoder add 529 samples to each file
KINDS = {
    "wav": "pcm_s24le",
    "aiff": "pcm_s16be",
    "caf": "pcm_s16le",
    "au": "pcm_s16be",
    "w64": "pcm_f32le",
    "flac": "flac",
    "ogg": "libopus",
    "webm": "libopus",
    "mp3": "libmp3lame",
    "adts": "aac",
    "ipod": "aac",
}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(samples, kind, rate=RATE, layout="mono", file=None, **options):
    file = file or io.BytesIO()
    frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
    frame.rate = rate
    with av.open(file, "w", kind, options) as container:
        container.metadata["title"] = "Café"
        stream = container.add_stream(KINDS[kind], rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def notes(rate=RATE):
    return [tone(1, rate, pitch_hz) for pitch_hz in PITCHES_HZ]


def assert_three_notes(audio, within_s=0.01):
    samples, rate = decode(audio)
    assert is_sound_file(audio) and len(samples) / rate == pytest.approx(3, abs=within_s)
    heard = [np.abs(np.fft.rfft(third, rate)).argmax() for third in np.array_split(samples, 3)]
    assert heard == pytest.approx(PITCHES_HZ, abs=2)


@pytest.mark.parametrize(
    "name", ["browser.webm", "memo.m4a", "piped.flac", "piped_vbr.mp3", "three_joined.mp3"]
)
def test_files_from_other_programs_give_their_three_seconds(name):
    audio = (FIXTURES / name).read_bytes()
    samples, rate = decode(audio)
    assert is_sound_file(audio) and len(samples) / rate == pytest.approx(3, abs=0.05)


def test_joined_mp3s_have_no_gaps():
    samples, rate = decode((FIXTURES / "three_joined.mp3").read_bytes())
    assert len(samples) == 3 * rate


@pytest.mark.parametrize("kind", KINDS)
def test_joined_files_are_all_heard(kind):
    padding_s = {"aac": 0.25, "libmp3lame": MP3_PADDING_S}.get(KINDS[kind], 0.01)  # AAC has whole frames
    assert_three_notes(b"".join(encoded(note, kind) for note in notes()), padding_s)


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg", "webm", "mp3", "adts"])
def test_files_written_to_a_pipe_are_heard_alone_or_joined(kind):
    assert_three_notes(encoded(np.concatenate(notes()), kind, file=Pipe()), 0.1)
    assert_three_notes(b"".join(encoded(note, kind, file=Pipe()) for note in notes()), 0.25)


@pytest.mark.parametrize("tags", [{"id3v2_version": "0"}, {"write_id3v1": "1"}])
@pytest.mark.parametrize("states_length", "01")
def test_joined_mp3s_may_have_any_tags(tags, states_length):
    assert_three_notes(b"".join(encoded(n, "mp3", write_xing=states_length, **tags) for n in notes()), 0.2)


@pytest.mark.parametrize(
    ("kind", "options"), [("wav", {}), ("mp3", {}), ("mp3", {"id3v2_version": "0", "write_xing": "0"})]
)
def test_joined_files_may_differ_in_rate_and_channels(kind, options):
    forms = (16_000, "mono"), (44_100, "stereo"), (24_000, "mono")
    files = [encoded(notes(rate)[n], kind, rate, layout, **options) for n, (rate, layout) in enumerate(forms)]
    assert_three_notes(b"".join(files), 0.25 if options else MP3_PADDING_S)


@pytest.mark.parametrize("size", [0, 4800, 10**9, 2 * 10**9, 2**31 - 1, 2**32 - 37])
def test_a_streamed_wav_is_heard_whatever_length_it_claims(size):
    wav = wav_of(np.concatenate(notes()), RATE)
    assert_three_notes(
        b"RIFF" + (size + 36).to_bytes(4, "little") + wav[8:40] + size.to_bytes(4, "little") + wav[44:]
    )


def test_a_tag_is_neither_heard_nor_minded():
    picture = np.random.default_rng(0).bytes(1 << 14)
    tag = b"ID3\3\0\0\0\1\0\0" + picture
    assert_three_notes(wav_of(np.concatenate(notes()), RATE) + tag)
    assert_three_notes(tag + bytes(99) + encoded(np.concatenate(notes()), "mp3"), MP3_PADDING_S)
    assert_three_notes(encoded(np.concatenate(notes()), "wav").replace("é".encode(), b"\xe9 "))


@pytest.mark.parametrize("kind", ["wav", "aiff", "flac", "ogg", "webm", "mp3", "ipod"])
def test_a_file_shorter_than_it_says_is_refused(kind):
    whole = encoded(np.concatenate(notes()), kind)
    with pytest.raises(VoiceError, match=r"cut short|damaged"):
        decode(whole[: len(whole) * 2 // 3])


@pytest.mark.parametrize("tag", [b"", b"ID3\3\0\0\0\0\0\0", b"\xff\xfb\n"])
def test_nothing_that_a_playlist_names_is_opened(tag, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("secret.wav").write_bytes(wav_of(tone(1, RATE), RATE))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/line.wav"
        for playlist in (
            "ffconcat version 1.0\nfile secret.wav\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
        ):
            with pytest.raises(VoiceError, match="not audio"):
                decode(tag + playlist.encode())
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("seconds", "times", "reason"), [(400, 1000, "10 minutes"), (0.01, 20_000, "joined")]
)
def test_too_much_is_refused_without_reading_it_all(seconds, times, reason):
    silence = encoded(np.zeros(round(seconds * 8000)), "flac", 8000, metadata_header_padding="0")
    began_s = time.process_time()
    with pytest.raises(VoiceError, match=reason):
        decode(silence * times)
    assert time.process_time() - began_s < 2


def test_a_flac_with_a_wrong_bit_is_refused():
    flac = bytearray(encoded(np.random.default_rng(0).uniform(-1, 1, RATE), "flac"))
    flac[len(flac) // 2] ^= 1
    with pytest.raises(VoiceError, match="damaged"):
        decode(bytes(flac))
