import numpy as np
import pytest
from scipy.signal import welch
from scipy.spatial.transform import Rotation

from motion.core import rotations as r
from motion.core.chance import channel_key, hashed, noise
from motion.core.compiled import NumpyRecord
from motion.core.prefetch import cache_lines
from motion.core.springs import Spring, follow
from motion.core.trigonometry import atan2, sine_and_cosine
from motion.core.vectors import LEFT, UP, Vec3
from motion.humanoid.limbs.ik import Limb, aim_limb, bend_for, hinge_at

SAMPLES = Rotation.from_quat(np.random.default_rng(1).normal(size=(40, 4)))


def same(ours, theirs):
    return (Rotation.from_quat(ours) * theirs.inv()).magnitude() < 1e-7


def test_rotations_agree_with_scipy():
    for a, b in zip(SAMPLES[:20], SAMPLES[20:], strict=True):
        p, q = r.Quat(*a.as_quat()), r.Quat(*b.as_quat())
        assert same(p * q, a * b)
        assert r.rotate(p, Vec3(1.0, 2.0, 3.0)) == pytest.approx(a.apply([1, 2, 3]))
        assert r.to_turn(p) == pytest.approx(a.as_rotvec())
        assert same(r.from_turn(Vec3(*a.as_rotvec())), a)
        assert same(r.from_axes(*(Vec3(*axis) for axis in a.as_matrix().T)), a)
        assert same(r.turned(*a.as_euler("YXZ")), a)


def test_aiming_survives_parallel_vectors():
    assert r.rotate(r.aimed(UP, UP), LEFT) == pytest.approx(UP)


@pytest.mark.parametrize("rate", [24, 60, 240])
def test_a_spring_is_half_way_after_its_half_life_and_never_overshoots(rate):
    spring = Spring.new()
    path = [follow(spring, 1.0, 0.5, 1 / rate) for _ in range(5 * rate)]
    assert path[rate // 2 - 1] == pytest.approx(0.5, abs=0.002)
    assert (np.diff(path) >= 0).all()
    assert max(path) <= 1


def test_hashes_are_uniform_and_unrelated():
    a, b = (np.array([hashed(key, i) for i in range(20_000)]) for key in (7, 8))
    assert np.histogram(a, 10, (0, 1))[0] == pytest.approx(2000, rel=0.08)
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.03
    assert abs(np.corrcoef(a[1:], a[:-1])[0, 1]) < 0.03


@pytest.mark.parametrize("start", [0, 3e6])
def test_noise_is_band_limited_however_long_it_has_run(start):
    values = np.array([noise(channel_key("test"), 3, start + i / 16) for i in range(16_000)])
    cycles, power = welch(values, fs=16, nperseg=512)
    assert power[(cycles > 0.15) & (cycles < 1.5)].sum() > 0.96 * power.sum()
    assert np.abs(values).max() <= 1
    assert values.std() > 0.25


def test_ik_is_exact_on_crooked_bones_and_bends_towards_the_pole():
    random = np.random.default_rng(2)
    limb = Limb(Vec3(0.02, -0.4, 0.03), Vec3(-0.03, -0.42, -0.02), LEFT)
    for direction in SAMPLES.apply([0, 0, 1]):
        target, pole = direction * random.uniform(0.15, 0.8), random.normal(size=3)
        hinge = hinge_at(limb, bend_for(limb, np.linalg.norm(target)))
        upper = Rotation.from_quat(aim_limb(limb, hinge, Vec3(*target), Vec3(*pole)))
        knee = upper.apply(limb.upper)
        assert knee + (upper * Rotation.from_quat(hinge)).apply(limb.lower) == pytest.approx(target)
        assert (knee - direction * (knee @ direction)) @ pole > 0


def test_an_unreachable_target_straightens_the_limb():
    assert bend_for(Limb(Vec3(0.0, -0.4, 0.0), Vec3(0.0, -0.4, 0.0), LEFT), 5.0) == 0


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="shape"):

        class Hand(NumpyRecord):
            shape: int


def test_our_trigonometry_agrees_with_numpy():
    angles = np.r_[np.linspace(-7, 7, 1401), np.arange(-8, 9) * np.pi / 8]
    ours = np.array([sine_and_cosine(angle) for angle in angles])
    assert ours == pytest.approx(np.column_stack([np.sin(angles), np.cos(angles)]), abs=1e-9)
    for size in (1e-12, 1.0, 1e6):
        ys, xs = size * np.sin(angles), size * np.cos(angles)
        assert list(map(atan2, ys, xs)) == pytest.approx(np.arctan2(ys, xs), abs=1e-9)
    assert atan2(0.0, 0.0) == 0.0


def test_the_cache_lines_of_a_record_leave_out_the_fields_that_are_named():
    item = np.dtype([("hot", "u1", 64), ("cold", "u1", 128)])
    layout = np.dtype([("items", item, 2), ("last", "u1", 65)])
    assert cache_lines(layout, but={"items.cold"}).tolist() == [0, 192, 384, 448]
