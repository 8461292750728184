import numpy as np
import pytest
from scipy.spatial import cKDTree

from motion.core.records import with_attributes
from motion.core.vectors import Vec3
from motion.world.neighbours import Surroundings, rows_near, sort_into_cells


@pytest.mark.parametrize(("floor_m", "radius_m"), [(10, 0.5), (30, 6), (1000, 60), (1000, 700)])
def test_the_grid_finds_whom_scipy_finds_and_each_once(floor_m, radius_m):
    spots = np.random.default_rng(3).uniform(-floor_m, floor_m, (300, 2))
    records = np.zeros(1, Surroundings.dtype)
    records["actors"]["position"][0, : len(spots), ::2] = spots
    sort_into_cells(around := with_attributes(records)[0], len(spots))
    for x, z in spots[:12]:
        found = sorted(rows_near(around, Vec3(x, 0.0, z), radius_m))
        assert found == sorted(cKDTree(spots).query_ball_point([x, z], radius_m))
