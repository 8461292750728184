"""How a body is moving, and how strongly each of its layers shows."""

from motion.humanoid.context import Gains, Qualities, wanted_gain
from motion.humanoid.posture.influence import shares_won
from motion.humanoid.state import Body


def energy(body: Body) -> float:
    """From -1 to 1."""
    return body.context.manner.energy


def qualities(body: Body) -> dict[str, float]:
    return dict(zip(Qualities.index, body.context.qualities.values.tolist(), strict=True))


def gains(body: Body) -> dict[str, float]:
    return dict(zip(Gains.index, body.context.wanted_gains.values.tolist(), strict=True))


def gain(body: Body, layer: str) -> float:
    """With what `movement` does to it."""
    return wanted_gain(body.context, Gains.index[layer])


def set_gains(body: Body, layers: dict[str, float]) -> None:
    for layer, gain in layers.items():
        body.context.wanted_gains.values[Gains.index[layer]] = gain


def controller_shares(body: Body) -> dict[str, float]:
    """Which postural controllers are getting their way, the strongest first."""
    return shares_won(body.posture, body.pulls.total)
