"""The tick and its parts beside their peers: `uv run --with mink python -m benchmarks.tick`.

All take turns in short rounds, so that each meets the same load on the machine. Times are CPU time.
"""

import statistics
from importlib.metadata import version

from benchmarks.contest.mink_qp import Mink
from benchmarks.contest.our_actor import OurActor
from benchmarks.contest.our_kinematics import OurKinematics
from benchmarks.contest.task import Contestant
from benchmarks.contest.three import Three
from benchmarks.contest.vmc import OurVmc, PythonOsc

ROUNDS, WARM_UP_ROUNDS = 9, 2


def main() -> None:
    actor, kinematics, three, mink = OurActor(), OurKinematics(), Three(), Mink()
    vmc = OurVmc(actor.stage.step())
    builder = PythonOsc(vmc.encode())
    rounds: dict[Contestant, list[float]] = {c: [] for c in (actor, three, kinematics, mink, vmc, builder)}
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        for contestant, times_s in rounds.items():
            times_s.append(contestant.round())

    median_s = {contestant: statistics.median(times[WARM_UP_ROUNDS:]) for contestant, times in rounds.items()}
    three_name = f"three.js r{three.answer['version']}, FK and CCD"
    for our_name, ours, their_name, theirs in (
        ("A whole directed actor", actor, three_name, three),
        ("FK, aim and IK", kinematics, three_name, three),
        ("FK, aim and IK", kinematics, f"mink {version('mink')}", mink),
        ("A VMC frame", vmc, f"python-osc {version('python-osc')}", builder),
    ):
        for name, contestant in ((our_name, ours), (their_name, theirs)):
            error = "" if (error_m := contestant.error_m()) is None else f"IK error {1000 * error_m:.3f} mm"
            print(f"{name:28}{1e6 * median_s[contestant]:9.2f} us   {error}")
        print(f"  {median_s[theirs] / median_s[ours]:.1f} times faster\n")


if __name__ == "__main__":
    main()
