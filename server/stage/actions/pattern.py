"""The test pattern: a pose that shows at a glance whether an engine has its sides and its forward right."""

from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, vec
from server.stage import cues
from server.stage.actions.action import Doing

GESTURE, STEP_LEGS, SHOWN_AFTER_S = "raise_hand", 0.7, 2.0


def show_pattern(doing: Doing, cue: cues.TestPattern) -> bool:
    doing.once("begin", lambda: _begin(doing, cue))
    doing.action.lingering = doing.pause("arrive", SHOWN_AFTER_S)
    return doing.action.lingering


def end_pattern(doing: Doing, error: object) -> None:
    if doing.action.started:
        doing.company[doing.who].face.winking = False
        doing.agenda.stop(
            doing.who, doing.action.priority, "its end", lambda a: a.parent == doing.action.serial
        )


def _begin(doing: Doing, cue: cues.TestPattern) -> None:
    guide, who = doing.body.root.guide, doing.who
    doing.agenda.stop(
        who, doing.action.priority, "another", lambda a: a.kind == "test_pattern" and a is not doing.action
    )
    doing.company[who].face.winking = True
    ahead = rotate(yawed(guide.heading), FORWARD) * (STEP_LEGS * doing.body.figure.rig.leg_length)
    x, _, z = map(float, vec(guide.position) + ahead)
    doing.agenda.take_step(doing, cues.Gesture(who, GESTURE, hand="left", hold=True, priority=cue.priority))
    # Not a step of the pattern, which should stand even if the way is blocked.
    doing.agenda.add(cues.Walk(who, [x, z], priority=cue.priority), reports=False)
