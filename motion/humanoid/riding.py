"""A rider and its seesaw, which move each other."""

from motion.core.compiled import kernel
from motion.core.rotations import put_quat, quat, rotate
from motion.core.vectors import put_vec, vec
from motion.humanoid.state import Body
from motion.humanoid.walking.saddle import MOUNTED, OFF
from motion.humanoid.walking.sitting import Sitting
from motion.world.pieces import Scenery, tilted
from motion.world.seesaw import Seesaw

SAT = 0.85


@kernel
def ride_piece(body: Body, scenery: Scenery) -> None:
    """A rider's hips and hands go with its seesaw, which feels its weight."""
    saddle = body.sitting.saddle
    if saddle.phase == OFF or saddle.piece < 0:
        return
    piece = scenery.pieces[saddle.piece]
    base, turn = tilted(piece)
    seesaw = piece.seesaw
    lever_m = -saddle.hips[2]
    _weigh_on(seesaw, body.sitting, body.context.manner.energy)
    put_vec(body.sitting.hips, base + rotate(turn, vec(saddle.hips)))
    saddle.rise_m, saddle.rise_m_s = lever_m * seesaw.tilt.value, lever_m * seesaw.tilt.velocity
    saddle.rise_m_s2 = lever_m * seesaw.acceleration
    for side in range(2):
        if saddle.gripping[side]:
            task = body.hand_tasks[side]
            wrist = base + rotate(turn, vec(saddle.wrists[side]))
            # The smoothed target trails the real one, and the trunk would sway after it.
            task.smoothed_target[1].value += wrist.y - task.target[1]
            put_vec(task.target, wrist)
            put_quat(task.rotation, turn * quat(saddle.hands[side]))


@kernel
def _weigh_on(seesaw: Seesaw, sitting: Sitting, energy: float) -> None:
    end = int(sitting.saddle.end < 0.0)
    seesaw.present[end], seesaw.energy[end] = True, energy
    seesaw.seated[end] = sitting.saddle.phase == MOUNTED and sitting.down.value > SAT
    seesaw.keen[end] = seesaw.seated[end] and sitting.saddle.keen
