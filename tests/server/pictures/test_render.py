"""`offbook render`, from a take to a file."""

import base64
import io
import re
from contextlib import nullcontext

import av
import numpy as np
import pytest
from PIL import Image

from server.base.overwriting import OutputGuard
from server.cli.commands import render as command
from server.exports.errors import ExportError
from server.pictures import browser, rendering, storyboard
from server.pictures.rendering import RenderOptions, render
from server.pictures.studio import Camera, PosedBody, Studio
from server.takes.reader import TakeReader
from tests.acting import cue
from tests.avatars import Remade
from tests.programs import browser_or_skip
from tests.taking import frames_of, silent, speech_of, with_line, written

SIZE = "128x72"


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    """A machine appears just as Ada begins to speak."""
    scene = (
        cue("enter", position=[-0.6, 0], facing=60),
        cue("enter", "theo", position=[0.6, 0], facing=-60),
        *(cue("gain", who, layer="movement", value=0) for who in ("ada", "theo")),
        {"cue": "obstacle", "name": "machine", "shape": "vending", "position": [0, -2], "at": 1},
    )
    frames = frames_of(*scene, seconds=9, rate=10)
    for number, (who, text) in enumerate([("ada", "<img src=x> $title"), ("theo", "Well?"), ("ada", "No.")]):
        with_line(frames, str(number), who, 1 + 3 * number, speech_of(f"{text} I see."), rate=10)
    with TakeReader(written(tmp_path_factory.mktemp("takes") / "talk.take", frames, rate=10)) as take:
        yield take


@pytest.fixture(scope="module")
def studio():
    """One for all the renders, since opening it is most of their cost."""
    browser_or_skip()
    with Studio() as studio, pytest.MonkeyPatch.context() as patch:
        patch.setattr(rendering, "Studio", lambda: nullcontext(studio))
        yield studio


@pytest.mark.parametrize(
    ("name", "wishes", "said"),
    [
        ("a.avi", RenderOptions(), "must end in one of .mp4, .webp"),
        ("a.mp4", RenderOptions(size="big"), "such as 1280x720"),
        ("a.png", RenderOptions(size="9000x90"), "from 64 to 4096"),
        ("a.mp4", RenderOptions(size="641x360"), "even"),
        ("a.mp4", RenderOptions(fps="0"), "--fps must be"),
        ("a.gif", RenderOptions(fps="60"), "at most 50"),
        ("a.mp4", RenderOptions(start_s=9), "within the take's 9 s"),
        ("a.mp4", RenderOptions(start_s=2, end_s=1), "--end must be later"),
        ("a.mp4", RenderOptions(text=False, burn_subtitles=True), "only one"),
    ],
)
def test_bad_wishes_are_refused_and_an_older_file_is_kept(take, tmp_path, name, wishes, said):
    (tmp_path / name).write_bytes(b"older")
    with pytest.raises(ExportError, match=said):
        render(take, tmp_path / name, wishes, silent, OutputGuard(overwrite=True))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"older"]


def test_a_missing_extra_is_named_with_its_install_command(take, tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "find_spec", lambda module: module != "playwright")
    with pytest.raises(browser.BrowserMissing, match=re.escape('pip install ".[pictures]"')):
        command.render(take.path, tmp_path / "a.mp4")


@pytest.mark.slow
def test_picture_sound_and_burnt_subtitles_change_together(take, studio, tmp_path):
    shares = []
    render(take, tmp_path / "a.mp4", RenderOptions(SIZE, "10", 0.8, 1.2, burn_subtitles=True), shares.append)
    with av.open(tmp_path / "a.mp4") as file:
        assert [stream.type for stream in file.streams] == ["video", "audio"]
        frames = list(file.decode())
    pictures = [frame.to_ndarray(format="rgb24") for frame in frames if isinstance(frame, av.VideoFrame)]
    heard = np.concatenate([frame.to_ndarray()[0] for frame in frames if isinstance(frame, av.AudioFrame)])
    red, green, _ = np.moveaxis(np.array(pictures, int), 3, 0)
    assert ((red > 1.7 * green).sum(axis=(1, 2)) > 200).tolist() == [False, False, True, True]
    assert ((green[:, 48:] > 190).sum(axis=(1, 2)) > 10).tolist() == [False, False, True, True]
    assert np.argmax(abs(heard) > 0.1) / 48_000 == pytest.approx(0.2, abs=0.002)
    assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.slow
def test_a_storyboard_has_a_panel_for_each_line_and_can_have_no_text(take, studio, tmp_path):
    render(take, tmp_path / "a.PNG", RenderOptions(SIZE, "4", text=False), silent)
    with Image.open(tmp_path / "a.PNG") as sheet:
        inked = (np.asarray(sheet.convert("RGB")) < 255).any(axis=2)
    assert inked.any(axis=0).sum() == 3 * 128 and inked.any(axis=1).sum() == 72
    assert [path.name for path in tmp_path.iterdir()] == ["a.PNG"]


@pytest.mark.slow
def test_a_panel_is_of_its_speaker_though_the_film_is_on_someone_else(take, studio, tmp_path, monkeypatch):
    cover, draw, aims_x = studio.cover, storyboard.picture, []

    def only_on_ada(moments, aspect):
        return [studio.cover_speaker(moments[0], aspect, "ada")] * len(cover(moments, aspect))

    def picture(studio, moment, shot, size):
        aims_x.append(shot.camera.target[0])
        return draw(studio, moment, shot, size)

    monkeypatch.setattr(studio, "cover", only_on_ada)
    monkeypatch.setattr(storyboard, "picture", picture)
    render(take, tmp_path / "a.png", RenderOptions(SIZE, "2", end_s=6, text=False), silent)
    assert aims_x == pytest.approx([-0.6, 0.6], abs=0.3)


@pytest.mark.slow
def test_a_storyboard_as_a_pdf_sets_a_line_as_text_and_not_as_markup(take, studio, tmp_path):
    render(take, tmp_path / "a.pdf", RenderOptions(SIZE, "4", end_s=3), silent)
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert pdf.count(b"/Subtype /Image") == 1
    assert pdf.startswith(b"%PDF") and b"/Type /Font" in pdf


def in_a_painted_top(avatar):
    """Magenta above the waist, but only by its texture."""
    Image.new("RGB", (4, 4), "magenta").save(png := io.BytesIO(), "PNG")
    top = [image["name"] for image in avatar.json["images"]].index("ada_top")
    avatar.json["images"][top] = {"uri": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"}
    return avatar


@pytest.mark.slow
def test_a_stand_in_has_the_pose_and_the_colours_of_its_avatar(studio):
    scene = cue("enter"), cue("walk", to=[9, 0]), cue("gesture", name="cheer")
    pose = frames_of(*scene, seconds=1.2, rate=10)[-1].poses[0]
    figure = PosedBody(bytes(in_a_painted_top(Remade().with_any_axes())), pose)
    unseen = figure._replace(pose=pose.copy())
    unseen.pose["hips"] += 500
    camera = Camera((pose["hips"][0] + 3, 1, 7), (pose["hips"][0], 1, 0))
    empty, avatar, stand_in = (
        np.asarray(studio.draw(figures, camera, (96, 128)), int)
        for figures in ([], [figure], [figure, *[unseen] * 64])
    )
    one, other = (abs(picture - empty).max(axis=2) > 15 for picture in (avatar, stand_in))
    assert 0.85 < (one & other).sum() / (one | other).sum() < 1
    assert np.median(abs(avatar - stand_in)[one & other]) < 12
    assert np.count_nonzero(stand_in[..., [0, 2]].min(axis=2) > 2 * stand_in[..., 1] + 60) > 100
