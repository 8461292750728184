"""Performing a gesture."""

import math
import random

from motion.core.rotations import quat
from motion.core.scalars import DEGREE, clamp
from motion.gestures.pulls import PullTrack, let_go
from motion.gestures.timing import Beat
from motion.limbs.hand_pose import write_hand_pose
from motion.limbs.job import GESTURE
from motion.rig.skeleton import SIDE_NAMES
from server.stage import cues
from server.stage.actions.action import HANDS, HEAD, LEGS, ActionError, Doing
from server.stage.actions.grips import curl_round, grip_shape, tip_in_hand
from server.stage.actions.moving import get_up
from server.stage.actions.reaching import choose_hand
from server.stage.frame import Thing
from server.stage.library.gesture_keys import Delivery, Key, land_at, lay_out
from server.stage.names import actor_id
from server.stage.set.furniture import SIZES_M

HEAD_TRACK = 2
FOR_EVER_S = 1e9
SIZE_BY_ENERGY, SIZE_BY_OPENNESS, SLOWNESS_BY_ENERGY = 0.2, 0.2, -0.25
MOST_SIZE, MOST_SIZE_IN_TALK, LEAST_SLOWNESS = 1.6, 1.05, 0.7
SIZE_SPREAD, TIME_SPREAD, HOLD_SPREAD = 0.08, 0.06, 0.2  # standard deviations between performances
OTHER_HAND_LAG_S = 0.05  # two hands that keep exact time look like a puppet's
FIRST_MOVE_STRETCH = 1.3  # the arm is still arriving as the second movement begins
HALT_S = 1.0
POISE = "poise"  # the gesture whose first key is where the hands wait between strokes
MOST_AIM = 32.0 * DEGREE


def gesture_parts(doing: Doing, cue: cues.Gesture) -> list[str]:
    """Choose the leading hand. A hand that is full or at work sits the gesture out."""
    written, action = doing.company.library.gesture[actor_id(cue.name)], doing.action
    action.side = choose_hand(doing, cue.hand, None)
    for side, prop in enumerate(doing.part.holding):
        if (
            prop
            and doing.company.set.things[prop].shape in written.props
            and cue.hand in (None, SIDE_NAMES[side])
        ):
            action.side, action.prop = side, prop
    wanted = [action.side ^ role for role in written.roles()]
    asked = action.side if cue.hand or action.prop else None
    free = [
        s
        for s in wanted
        if doing.part.holding[s] in ("", action.prop)
        and (s == asked or not doing.agenda.is_at_work(doing, s))
    ]
    if len(free) < len(wanted) and (written.needs_both_hands or (len(wanted) == 1 and not free)):
        raise ActionError("hands_full", f'"{doing.who}" has no hand free for "{cue.name}".')
    return ([HANDS[side] for side in free] or [HEAD]) + [LEGS] * written.needs_legs


def track_of(doing: Doing) -> PullTrack:
    hands = [HANDS.index(part) for part in doing.action.parts if part in HANDS]
    return doing.body.pulls.tracks[hands[0] if hands else HEAD_TRACK]


def gesture(doing: Doing, cue: cues.Gesture) -> bool:
    if LEGS in doing.action.parts and not (
        get_up(doing) and doing.pause("halt", HALT_S * doing.body.gait.stepping)
    ):
        return False
    if "seconds" not in doing.action.numbers:
        doing.action.numbers["seconds"] = perform(doing, cue, doing.dice())
    if not doing.pause("perform", doing.action.numbers["seconds"]):
        return False
    doing.action.lingering = cue.hold
    return True


def perform(doing: Doing, cue: cues.Gesture, dice: random.Random) -> float:
    """Start a gesture on the parts that the action owns, and say how many seconds it takes."""
    library, manner = doing.company.library, doing.body.moment.manner
    written, style = library.gesture[actor_id(cue.name)], library.style[doing.part.style]
    size = (
        cue.size
        * style.gesture_size
        * (1.0 + SIZE_BY_ENERGY * manner.energy + SIZE_BY_OPENNESS * manner.openness)
    )
    most = MOST_SIZE_IN_TALK * max(doing.action.timed.line_size, 1.0) if doing.action.timed else MOST_SIZE
    size = min(size * dice.lognormvariate(0, SIZE_SPREAD), most, MOST_SIZE)
    slowness = style.gesture_time * (1.0 + SLOWNESS_BY_ENERGY * manner.energy)
    slowness *= dice.lognormvariate(0, TIME_SPREAD)
    # A larger movement takes longer, or it would be flung.
    slowness = max(slowness, LEAST_SLOWNESS) * math.sqrt(max(size, 1.0))
    gaze = doing.body.gaze
    aim = written.aimed * clamp(gaze.focus_yaw - gaze.chest_yaw.trail.value, -MOST_AIM, MOST_AIM)
    delivery = Delivery(doing.action.side, size, slowness, aim)
    keys = list(lay_out(written, delivery, dice))

    hold_s = FOR_EVER_S if cue.hold else written.hold_s * dice.lognormvariate(0, HOLD_SPREAD)
    if timed := doing.action.timed:
        # The first frame already shows one tick of it.
        apex_s = max(timed.apex_s - doing.now_s, 0.0) + 1 / doing.agenda.stage.rate
        keys = land_at(keys, len(written.preparation), apex_s)
    held_until_s = keys[-1].end_s + hold_s
    retraction = Key(held_until_s, held_until_s + written.retraction_s * slowness, False, {}, {})
    seconds = keys[-1].end_s if cue.hold else retraction.end_s
    let_go(doing.body.pulls, track_of(doing))
    _write_pulls(track_of(doing), [*keys, retraction])
    doing.body.pulls.active = True
    if timed and written.roles() and (waits_s := timed.poised_until_s - doing.now_s) > held_until_s:
        poise = next(lay_out(library.gesture[POISE], delivery._replace(size=1.0), dice))
        keys.append(poise._replace(start_s=held_until_s, end_s=held_until_s + poise.end_s))
        held_until_s = seconds = max(waits_s, retraction.end_s)
    for side, hand in enumerate(HANDS):
        own = [key for key in keys if side ^ doing.action.side in key.hands]
        if own and hand in doing.action.parts:
            _write_path(doing, side, own, held_until_s)
            if written.props:
                _hold_prop(doing, side, written.props[0])
    return seconds


def _hold_prop(doing: Doing, side: int, mimed_shape: str) -> None:
    """Have a path place the prop, and not the palm. With nothing in the hand, it is mimed."""
    mimed = Thing("", "prop", mimed_shape, SIZES_M["prop", mimed_shape])
    prop, path = doing.company.set.things.get(doing.action.prop, mimed), doing.body.jobs[side].path
    palm_m = float(doing.body.figure.rig.palm_length)
    shape = grip_shape(curl_round(prop, palm_m))
    for pose in path.poses[: path.keys]:
        pose.has_tip, pose.tip[:] = True, tip_in_hand(prop, palm_m, quat(pose.rotation))
        pose.curl[:], pose.spread = shape.curl, shape.spread


def _write_beat(beat: Beat, key: Key) -> None:
    beat.start_s, beat.end_s, beat.impact = key.start_s, key.end_s, key.impact


def _write_pulls(track: PullTrack, keys: list[Key]) -> None:
    targets, before = list(keys[-2].pulls), dict[int, float]()
    track.playing, track.time_s, track.keys, track.pulls = True, 0.0, len(keys), len(targets)
    track.target[: len(targets)] = targets
    for now in track.now[: len(targets)]:
        now.value = now.velocity = 0.0
    for index, key in enumerate(keys):
        _write_beat(track.beats[index], key)
        track.change[index, : len(targets)] = [key.pulls.get(t, 0.0) - before.get(t, 0.0) for t in targets]
        before = key.pulls


def _write_path(doing: Doing, side: int, keys: list[Key], end_s: float) -> None:
    job = doing.body.jobs[side]
    job.kind, job.serial, job.move_s = GESTURE, job.serial + 1, keys[0].end_s * FIRST_MOVE_STRETCH
    # Hands that strike each other must keep time.
    lags = side != doing.action.side and not any(key.impact for key in keys)
    job.move_s += OTHER_HAND_LAG_S * lags
    job.path.time_s, job.path.end_s, job.path.keys = -OTHER_HAND_LAG_S * lags, end_s, len(keys)
    for index, key in enumerate(keys):
        _write_beat(job.path.beats[index], key)
        write_hand_pose(
            job.path.poses[index], key.hands[side ^ doing.action.side], doing.company.library.shape
        )
