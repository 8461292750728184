"""An emphatic speaker strikes the same beat again on each stressed syllable that follows."""

from motion.core.scalars import mix
from motion.humanoid.gestures.keys import short_of
from motion.humanoid.gestures.timing import MAX_KEYS, S_PER_ROOT_ARM, Key, longest_way

FULL_SWING_S, DIES_AWAY = 0.48, 0.85  # with less time between two, the hand goes less far back
STRIKE_SHARE, LONGEST_STRIKE_S = 0.45, 0.22
TRUNK_FOLLOWS = 0.5  # it is too heavy to go all the way back
SPARE_KEYS = 2  # to hold and to retract


def hammer(keys: list[Key], apex: int, times_s: list[float]) -> list[Key]:
    """`keys` have been timed, and `times_s` are after their apex."""
    if not apex or len(keys) + 2 * len(times_s) + SPARE_KEYS > MAX_KEYS:
        return keys
    wound_up, struck = keys[apex - 1], keys[apex]
    way = longest_way(wound_up, struck)
    more, last_s = [], struck.end_s
    for count, time_s in enumerate(times_s, 1):
        strike_s = time_s - min(STRIKE_SHARE * (time_s - last_s), LONGEST_STRIKE_S)
        share = min((time_s - last_s) / FULL_SWING_S, 1.0) ** 2 * DIES_AWAY**count
        share = min(share, ((strike_s - last_s) / S_PER_ROOT_ARM) ** 2 / max(way, 1e-6))  # or it is flung
        pulls = {
            row: mix(pull, wound_up.pulls.get(row, 0.0), TRUNK_FOLLOWS * share)
            for row, pull in struck.pulls.items()
        }
        more.append(short_of(wound_up, struck, share)._replace(start_s=last_s, end_s=strike_s, pulls=pulls))
        more.append(struck._replace(start_s=strike_s, end_s=time_s))
        last_s = time_s
    late_s = last_s - struck.end_s
    after = [key._replace(start_s=key.start_s + late_s, end_s=key.end_s + late_s) for key in keys[apex + 1 :]]
    return [*keys[: apex + 1], *more, *after]
