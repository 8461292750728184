"""The whole directed actor: feelings, body, face and frame."""

import numpy as np

from benchmarks.casts import directed
from benchmarks.contest.task import seconds_each
from benchmarks.kinematics import world_pose
from motion.rig.skeleton import FOOT
from server.cues.parsing import parse_cues
from server.stage.stage import Stage

ACTORS, TICKS = 100, 120


class OurActor:
    def __init__(self) -> None:
        self.stage = Stage()
        self.stage.take(parse_cues(directed(ACTORS)))

    def round(self) -> float:
        return seconds_each(self.stage.step, TICKS) / ACTORS

    def error_m(self) -> float:
        """Of the left ankles. The hands are free."""
        frame, errors = self.stage.step(), []
        for row, member in enumerate(frame.cast.members):
            ankle = world_pose(frame.poses[row : row + 1], member.avatar.rig.offset)[0][0, FOOT]
            errors.append(np.linalg.norm(ankle - self.stage.world[member.id].body.feet[0].ankle))
        return float(np.mean(errors))
