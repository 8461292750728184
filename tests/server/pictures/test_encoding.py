"""Movies and animations of plain pictures, so that no browser is needed."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy.signal import correlate

from server.exports.options import Options
from server.exports.plan import make_plan
from server.pictures.encoding import write_gif, write_mp4, write_webp
from server.pictures.subtitles import Subtitles
from server.takes.reader import TakeReader
from tests.acting import cue
from tests.taking import frames_of, samples_of, silent, speech_of, with_line, written

SIZE = 64, 64
COLOURS = [(200, 40, 30), (30, 160, 60), (40, 60, 210)]
ADA, THEO = speech_of("Où <b>étais-tu</b> hier soir ?", 48_000), speech_of("Nowhere at all.", 22_050, seed=1)


def pictures(count):
    return (Image.new("RGB", SIZE, COLOURS[frame % 3]) for frame in range(count))


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    """From 1 s of a take. Ada's line lies across a join in the sound, and Theo cuts in on it."""
    folder = tmp_path_factory.mktemp("movie")
    frames = frames_of(cue("enter"), cue("enter", "theo"), seconds=9, rate=10)
    with_line(with_line(frames, "1", "ada", 5.5, ADA, rate=10), "2", "theo", 6.5, THEO, rate=10)
    with TakeReader(written(folder / "talk.take", frames, rate=10)) as take:
        plan = make_plan(take, Options("29.97", start_s=1), (), folder, silent)
        write_mp4(pictures(plan.frames), SIZE, plan, Subtitles(plan), folder / "talk.mp4")
    return folder / "talk.mp4"


def test_a_movie_is_of_the_kind_that_players_take(movie):
    with av.open(movie) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac", "mov_text"]
        assert [float(s.duration * s.time_base) for s in file.streams] == pytest.approx([8.008] * 3, abs=0.03)
        frames = list(file.decode(video=0))
    assert [frame.pts * frame.time_base for frame in frames] == [
        Fraction(1001 * n, 30000) for n in range(240)
    ]
    assert frames[0].format.name == "yuv420p"
    for frame, colour in zip(frames, COLOURS, strict=False):
        assert frame.to_ndarray(format="rgb24")[32, 32] == pytest.approx(colour, abs=4)
    assert movie.read_bytes().index(b"moov") < movie.read_bytes().index(b"mdat")


def test_its_sound_is_in_place_to_the_sample(movie):
    with av.open(movie) as file:
        frames = list(file.decode(audio=0))
    heard = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    assert frames[0].pts == 0 and not heard[: 4 * 48_000].any()
    for first in (0, 24_000):  # before the join, and after it
        part = samples_of(ADA)[first : first + 12_000].astype(np.float32)
        assert correlate(heard, part, "valid").argmax() == 4.5 * 48_000 + first


def test_lines_that_overlap_are_subtitled_together_and_markup_stays_text(movie):
    with av.open(movie) as file:
        packets = [packet for packet in file.demux(subtitles=0) if packet.size > 2]
        shown = [(float(packet.pts * packet.time_base), bytes(packet)[2:].decode()) for packet in packets]
    ada, theo = "Ada: Où \u2039b\u203aétais-tu\u2039/b\u203a hier soir ?", "Theo: Nowhere at all."
    assert shown[:2] == [(4.5, ada), (5.5, f"{ada}\n{theo}")] and shown[-1][1] == theo


@pytest.mark.parametrize(("name", "write"), [("loop.webp", write_webp), ("loop.gif", write_gif)])
def test_an_animation_loops_with_its_colours_and_its_pace(tmp_path, name, write):
    write(pictures(3), SIZE, Fraction(10), tmp_path / name)
    with Image.open(tmp_path / name) as animation:
        assert (animation.size, animation.info["loop"]) == (SIZE, 0)
        for frame, colour in zip(ImageSequence.Iterator(animation), COLOURS, strict=True):
            assert frame.convert("RGB").getpixel((32, 32)) == pytest.approx(colour, abs=6)
            assert frame.info["duration"] == 100
