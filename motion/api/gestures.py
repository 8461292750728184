"""Start and stop gestures."""

import random

from motion.humanoid.gestures.hand_path import lead_with_prop, write_path
from motion.humanoid.gestures.planning import GestureRequest, plan_gesture
from motion.humanoid.gestures.pulls import HEAD_TRACK, PullTrack, let_go, write_track
from motion.humanoid.limbs.hand_pose import HandShape
from motion.humanoid.state import Body


def start(body: Body, request: GestureRequest, shapes: dict[str, HandShape], dice: random.Random) -> float:
    """Returns how many seconds it takes."""
    focus_yaw = body.gaze.focus_yaw - body.gaze.chest_yaw.trail.value
    plan = plan_gesture(request, body.context.manner, focus_yaw, dice)
    write_track(body.pulls, _track(body, request.sides), plan.pull_keys)
    for side in request.sides:
        role = side ^ request.lead_side
        path = body.hand_paths[side]
        if keys := [key for key in plan.hand_keys if role in key.hands]:
            write_path(body.hand_tasks[side], path, role, keys, plan.hands_end_s, shapes)
            if request.prop:
                lead_with_prop(path, request.prop, float(body.figure.rig.palm_length))
    return plan.seconds


def stop(body: Body, sides: list[int]) -> None:
    """Let the trunk, face and eyes ease out of the gesture that was started with these hands."""
    let_go(body.pulls, _track(body, sides))


def _track(body: Body, sides: list[int]) -> PullTrack:
    return body.pulls.tracks[sides[0] if sides else HEAD_TRACK]
