"""Who has which part of the body while a tracker streams."""

from typing import Annotated

from server.cues.base import ActorCue, Name, Share, about, one_of

_EYES, _HANDS = ("gaze", "lids"), ("left_hand", "right_hand")
_FACE, _ARMS = (*_EYES, "brows", "mouth"), ("left_arm", "right_arm", *_HANDS)
_UPPER_BODY = ("head", "torso", *_ARMS)
_BODY = (*_UPPER_BODY, "legs", "root")

# The zones do not overlap, and each is also a region.
ZONES = (*_FACE, *_BODY)
REGIONS: dict[str, tuple[str, ...]] = {
    "all": ZONES,
    "face": _FACE,
    "eyes": _EYES,
    "body": _BODY,
    "upper_body": _UPPER_BODY,
    "arms": _ARMS,
    "hands": _HANDS,
    **{zone: (zone,) for zone in ZONES},
    "left_arm": ("left_arm", "left_hand"),
    "right_arm": ("right_arm", "right_hand"),
}


class Track(ActorCue, frozen=True):
    """Gives a region of the body to the actor's tracker, or hands it back.

    An actor enters with every region given. It keeps whatever no stream carries.
    """

    region: Annotated[Name, one_of(REGIONS), about("The region.")] = "all"
    weight: Annotated[Share, about("How far it obeys. 0 hands it back.")] = 1.0
    only: Annotated[bool, about("Hand every other region back.")] = False


def zone_weights(before: dict[str, float], cue: Track) -> dict[str, float]:
    """A zone that is not listed has the weight 1."""
    others = dict.fromkeys(ZONES, 0.0) if cue.only else before
    return others | dict.fromkeys(REGIONS[cue.region], cue.weight)


def region_weights(zones: dict[str, float]) -> dict[str, float]:
    """Each region's is the least of its zones'."""
    return {region: min(zones.get(zone, 1.0) for zone in its) for region, its in REGIONS.items()}
