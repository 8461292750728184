import csv
import struct

import numpy as np
import opentimelineio as otio
import pytest
import soundfile
import srt
from scipy.spatial.transform import Rotation

from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.skeleton import BONE_INDEX
from server.exports import wav
from server.exports.export import export
from server.exports.options import Options
from server.takes.reader import TakeReader
from tests.acting import cue, held
from tests.taking import frames_of, samples_of, silent, speech_of, with_line, written
from voice.speech import SpeechAudio, to_pcm

NAME = "=<b>Con\n\n2 --> {\\an8}"
LONG = "I waited by the door all through that long cold night, and you never once thought to come. Why?"
FIRST, SECOND, CUT = (
    speech_of("You knew."),
    speech_of("All along.", seed=1),
    speech_of("No, I never did.", seed=2),
)
FIRST_S = 61 / 60  # half way between two samples


def hum(start, end, rate=16000):
    return SpeechAudio(to_pcm(0.5 * np.sin(2 * np.pi * 220 * np.arange(start, end) / rate)), rate)


@pytest.fixture(scope="module")
def frames():
    frames = frames_of(
        cue("enter"),
        cue("enter", "con", body="ada", name=NAME),
        held("anger", at=0.5),
        cue("walk", to=[0, 30], at=1),
        cue("wait", seconds=1, id="beat", at=2),
        cue("feel", emotion="joy", queue=True, at=2),
        cue("put", "con", at=2),
        cue("cut", position=[0, 0], at=5),
        *(cue("mood", arousal=n / 20, at=6 + n / 20) for n in range(20)),
        cue("exit", "con", at=11),
        seconds=12,
    )
    with_line(frames, "a", "ada", FIRST_S, FIRST, SECOND)
    with_line(frames, "b", "ada", 3.0, CUT, speech_of("Unheard."), cut_s=3.6)
    with_line(frames, "c", "ada", 5.0, speech_of(LONG, seed=3))
    with_line(frames, "d", "con", 1.5, *(hum(n, n + 3200) for n in range(0, 32000, 3200)))
    with_line(frames, "e", "con", 4.0, speech_of("<i>x</i> \n\n9\n00:00:01,000 --> &amp;"))
    # The head turns left and up, the eyes right and down, and the jaw goes left.
    turns = {"neck": (20, 0), "head": (10, -15), "leftEye": (-12, 6)}
    for bone, angles in turns.items():
        frames[0].poses["rotations"][0, BONE_INDEX[bone]] = Rotation.from_euler(
            "YX", angles, degrees=True
        ).as_quat()
    frames[0].poses["face"][0, CHANNEL_INDEX["jawLeft"]] = 0.7
    return frames


@pytest.fixture(scope="module")
def exported(frames, tmp_path_factory):
    def run(*formats, **options):
        folder = tmp_path_factory.mktemp("export")
        export(take, folder, formats, Options(**options), silent)
        return folder

    with TakeReader(written(tmp_path_factory.mktemp("take") / "scene.take", frames)) as take:
        yield run


def test_a_wav_has_every_sample_in_its_place(exported, monkeypatch):
    monkeypatch.setattr(wav, "STRETCH_S", 2)
    folder = exported("wav")
    sound, rate = soundfile.read(folder / "ada.wav", dtype="int16")
    assert (rate, len(sound)) == (22050, 12 * 22050)
    line, start = np.concatenate([samples_of(FIRST), samples_of(SECOND)]), 22418
    assert (sound[start : start + len(line)] == line).all() and not sound[:start].any()
    cut, heard = round(3.6 * rate), samples_of(CUT)[: round(0.6 * rate)]
    assert (sound[3 * rate : cut - 221] == heard[:-221]).all() and not sound[cut : 5 * rate].any()
    assert 0 < np.abs(sound[cut - 20 : cut]).max() < 900

    # A stream's pieces, at another rate and across a stretch, are still one tone.
    sound, times = soundfile.read(folder / "con_.wav")[0], np.arange(round(1.6 * rate), round(3.4 * rate))
    assert np.abs(sound[times] - 0.5 * np.sin(2 * np.pi * 220 * (times / rate - 1.5))).max() < 0.002


def test_a_wav_obeys_the_range_and_carries_the_timecode(exported):
    path = exported("wav", start_s=3.2, end_s=4.0, timecode="01:00:00:00", fps="25") / "ada.wav"
    with soundfile.SoundFile(path) as file:
        sound = file.read(dtype="int16")
        assert "bext : 602" in file.extra_info and "should be" not in file.extra_info
    assert len(sound) == 17640 and (sound[:4000] == samples_of(CUT)[4410:8410]).all()
    assert struct.unpack_from("<Q", path.read_bytes().rpartition(b"bext")[2], 4 + 338) == (3600 * 22050,)


def captions(folder):
    return list(srt.parse((folder / "take.srt").read_text(encoding="utf-8")))


def test_subtitles_are_readable_and_hold_only_what_was_spoken(exported):
    found = captions(exported("srt"))
    adas = [caption for caption in found if caption.content.startswith("Ada: ")]
    texts = [" ".join(caption.content.split()[1:]) for caption in adas]
    assert texts[:2] == ["You knew. All along.", "No, I"] and " ".join(texts[2:]) == LONG
    assert texts[2].endswith("night,")
    assert [caption.start.total_seconds() for caption in adas[:3]] == [1.017, 3, 5]
    for caption, following in zip(adas, [*adas[1:], None], strict=True):
        rows = caption.content.split("\n")
        assert len(rows) <= 2 and max(map(len, rows)) <= 42
        assert 1 <= (caption.end - caption.start).total_seconds() <= 6
        assert not following or caption.end <= following.start
    (odd,) = [caption.content for caption in found if caption not in adas]
    assert not set("<>{}\\") & set(odd) and "Con 2" in odd and "00:00:01,000" in odd


def test_subtitles_obey_the_options(exported):
    (caption,) = captions(exported("srt", start_s=1.5, end_s=2.5, actors=("ada",), timecode="01:00:00:00"))
    assert (caption.content, caption.start.total_seconds()) == ("Ada: All along.", 3600.017)
    assert caption.end.total_seconds() == 3601


def spans(track):
    placed = ((clip.name, clip.range_in_parent()) for clip in track.find_clips())
    return [(name, span.start_time.value, span.end_time_exclusive().value) for name, span in placed]


def test_a_timeline_has_actions_lines_and_markers(exported):
    folder = exported("otio", "wav", fps="24", timecode="01:00:00:00")
    timeline = otio.adapters.read_from_file(str(folder / "take.otio"))
    tracks = {track.name: track for track in timeline.tracks}
    assert list(tracks) == ["Ada", "Ada (2)", NAME, "Ada (voice)", f"{NAME} (voice)"]
    assert {track.duration().value for track in timeline.tracks} == {288}
    assert timeline.global_start_time.to_timecode() == "01:00:00:00"
    assert spans(tracks["Ada"]) == [("walk [0, 30]", 24, 120)] and spans(tracks["Ada (2)"]) == [
        ("wait", 48, 72)
    ]
    assert tracks["Ada"].find_clips()[0].metadata["offbook"]["outcome"] == "interrupted"
    assert spans(tracks["Ada (voice)"])[:2] == [("You knew. All along.", 24, 49), ("No, I", 72, 87)]
    for clip in (clip for track in timeline.audio_tracks() for clip in track.find_clips()):
        assert soundfile.info(folder / clip.media_reference.target_url).duration == 12
        assert (
            clip.source_range.start_time - clip.available_range().start_time
            == clip.range_in_parent().start_time
        )

    def markers(item):
        return [
            (m.name, m.marked_range.start_time.value, m.marked_range.duration.value) for m in item.markers
        ]

    assert markers(tracks["Ada"]) == [
        ("enter", 0, 0),
        ("feel anger 0.9", 12, 0),
        ("cut", 120, 0),
        ("feel joy", 120, 0),
        ("mood", 144, 23),
    ]
    assert markers(tracks[NAME]) == [("enter", 0, 0), ("put failed: empty_handed", 48, 0), ("exit", 264, 0)]
    assert markers(timeline.tracks) == [("cut", 120, 0)]


def test_a_timeline_obeys_the_range_at_an_exact_rate(exported):
    folder = exported("otio", fps="29.97", start_s=2.5, end_s=4, actors=("ada",))
    timeline = otio.adapters.read_from_file(str(folder / "take.otio"))
    assert timeline.duration() == otio.opentime.RationalTime(45, 30000 / 1001)
    assert [spans(track) for track in timeline.tracks] == [
        [("walk [0, 30]", 0, 45)],
        [("wait", 0, 15)],
        [("No, I", 14, 33)],
    ]


def test_the_face_csv_has_the_apps_columns_and_signs(exported, frames):
    with (exported("csv", fps="30", timecode="10:00:59:29") / "ada.csv").open(
        encoding="ascii", newline=""
    ) as file:
        rows = list(csv.DictReader(file))
    names = list(rows[0])
    assert len(names) == 63 and names[:3] == ["Timecode", "BlendShapeCount", "EyeBlinkLeft"]
    assert names[16:20] == ["JawForward", "JawRight", "JawLeft", "JawOpen"]
    assert names[23:25] == ["MouthRight", "MouthLeft"] and names[53:56] == [
        "TongueOut",
        "HeadYaw",
        "HeadPitch",
    ]
    assert [row["Timecode"] for row in rows[:2]] == ["10:00:59:29.000", "10:01:00:00.000"]
    assert len(rows) == 360 and {row["BlendShapeCount"] for row in rows} == {"61"}
    degrees = [np.degrees(float(rows[0][name])) for name in names[54:60]]
    assert degrees == pytest.approx([30, 15, 0, 12, 6, 0], abs=0.02)
    for channel, index in CHANNEL_INDEX.items():
        column = [float(row[channel[0].upper() + channel[1:]]) for row in rows]
        assert (
            np.abs(np.subtract(column, [frame.poses["face"][0, index] for frame in frames[::2]])).max() < 1e-4
        )


@pytest.mark.parametrize(("drop_frame", "second"), [(True, "00:01:00:02.000"), (False, "00:01:00:00.000")])
def test_the_face_csv_counts_timecode_as_the_other_files_do(exported, drop_frame, second):
    folder = exported("csv", fps="29.97", timecode="00:00:59;29", drop_frame=drop_frame)
    rows = (folder / "ada.csv").read_text(encoding="ascii").splitlines()
    assert [row.partition(",")[0] for row in rows[1:3]] == ["00:00:59:29.000", second]
