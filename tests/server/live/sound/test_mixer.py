import numpy as np
import pytest
from numpy.testing import assert_allclose

from server.live.sound.mixer import Mixer
from tests.sounds import clip_of, frame_at, tone

RATE, BLOCK, TICK_S = 48_000, 960, 1 / 60
LATENCY_S = 0.06
CLOCK_S = 5000.0  # at stage time zero, and when the device's first sample is heard
NOISE = np.random.default_rng(1).uniform(-0.4, 0.4, RATE // 2)


def played(news, seconds=1.5, actor=None, delay_s=0.0, jitter_s=0.0, stage_s=lambda s: s, device_speed=1.0):
    """What a device plays from stage time zero. `news` has frames' other contents, by tick."""
    mixer, chance = Mixer(RATE, actor), np.random.default_rng(2)

    def late_s(number):
        return chance.uniform(0, jitter_s) if number % 5 else 0.0

    ticks = [(n * TICK_S + late_s(n), "tick", n) for n in range(-30, round(seconds / TICK_S))]
    blocks = [
        (n * BLOCK / RATE / device_speed - LATENCY_S + late_s(n), "block", n)
        for n in range(round(seconds * RATE / BLOCK))
    ]
    sound = []
    for now_s, kind, number in sorted(ticks + blocks):
        if kind == "tick":
            frame = frame_at(stage_s(number * TICK_S))._replace(**news.get(number, {}))
            mixer.hear(frame, CLOCK_S + now_s + delay_s)
        else:
            sound.append(mixer.render(BLOCK, CLOCK_S + now_s + LATENCY_S))
    return np.concatenate(sound)


def assert_only(sound, samples, start_s):
    whole = np.zeros(len(sound))
    whole[round(start_s * RATE) :][: len(samples)] = samples
    assert_allclose(sound, whole, atol=1e-4)


@pytest.mark.parametrize(("delay_s", "jitter_s"), [(0, 0), (0, 0.015), (0.08, 0.015), (-0.05, 0)])
def test_a_clip_is_heard_at_its_very_sample(delay_s, jitter_s):
    start_s = 24_123 / RATE
    sound = played({20: {"clips": [clip_of(NOISE, RATE, start_s)]}}, delay_s=delay_s, jitter_s=jitter_s)
    assert_only(sound, NOISE, start_s + delay_s)


@pytest.mark.parametrize(("actor", "level"), [(None, 1.5), ("theo", 0.5), ("mei", 0)])
def test_it_plays_everyone_or_one_actor(actor, level):
    clips = [clip_of(NOISE, RATE, 0.5), clip_of(NOISE / 2, RATE, 0.5, "theo-2-1", "theo")]
    assert_only(played({0: {"clips": clips}}, actor=actor), level * NOISE, 0.5)


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 96_000])
def test_pieces_at_another_rate_join_into_the_true_tone(rate):
    size, whole = rate // 5, tone(1, rate, 1234)
    news = {12 * n: {"clips": [clip_of(whole[n * size :][:size], rate, 0.28 + n / 5)]} for n in range(5)}
    error = played(news, jitter_s=0.01)[round(0.28 * RATE) :][:RATE] - tone(1, RATE, 1234)
    assert abs(error[100:-100]).max() < 0.002


def test_a_silence_fades_its_own_line_out():
    steady = np.full(RATE, 0.25)
    clips = [clip_of(steady, RATE, 0.2), clip_of(steady, RATE, 0.9), clip_of(steady, RATE, 0.2, "other")]
    sound = played({0: {"clips": clips}, 30: {"silenced": ["ada-1-1"]}})[
        round(0.3 * RATE) : round(1.1 * RATE)
    ]
    assert_allclose(sound[: round(0.2 * RATE)], 0.5, atol=1e-4)
    assert_allclose(sound[round((0.2 + LATENCY_S + 0.045) * RATE) :], 0.25, atol=1e-4)
    assert abs(np.diff(sound)).max() < 0.001


def test_a_clip_that_is_a_little_late_keeps_its_start_and_a_later_one_joins_in():
    sound = played({30: {"clips": [clip_of(NOISE, RATE, 0.52)]}})
    start_s = np.flatnonzero(abs(sound) > 1e-3)[0] / RATE
    assert 0.52 < start_s < 0.6
    assert_only(sound, NOISE, start_s)
    joined = played({30: {"clips": [clip_of(NOISE, RATE, 0.3)]}})
    assert_only(joined, NOISE[round((start_s - 0.3) * RATE) :], start_s)


@pytest.mark.parametrize("slip_s", [0.05, 0.3])
def test_it_follows_a_slip_of_the_stage(slip_s):
    long = np.tile(NOISE, 2)[:-7]
    sound = played({0: {"clips": [clip_of(long, RATE, 0.2)]}}, stage_s=lambda s: min(s, max(0.4, s - slip_s)))
    assert np.flatnonzero(abs(sound) > 1e-3)[-1] / RATE == pytest.approx(1.2 + slip_s, abs=0.035)


def test_a_device_with_a_fast_clock_stays_in_step():
    sound = played({570: {"clips": [clip_of(NOISE, RATE, 9.7)]}}, seconds=10, device_speed=1.002)
    assert np.flatnonzero(abs(sound) > 1e-3)[0] / RATE / 1.002 == pytest.approx(9.7, abs=0.005)


def test_a_replay_that_goes_back_is_heard_from_there():
    news = {0: {"clips": [clip_of(NOISE, RATE, 10.2)]}, 30: {"silenced": ["ada-1-1"]}}
    news[31] = {"clips": [clip_of(-NOISE, RATE, 0.8)]}
    sound = played(news, stage_s=lambda s: s + 10 * (s < 0.499))
    assert sound[: RATE // 2].any()
    sound[: round(0.62 * RATE)] = 0
    assert_only(sound, -NOISE, 0.8)
