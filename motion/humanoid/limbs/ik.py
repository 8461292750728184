"""Analytic inverse kinematics for an arm or a leg."""

import math
from typing import NamedTuple

from motion.core.compiled import kernel
from motion.core.rotations import Quat, about, aimed, inverse, rotate, swing_between
from motion.core.scalars import clamp
from motion.core.trigonometry import atan2, sine_and_cosine
from motion.core.vectors import Vec3, across, cross, dot, length


class Limb(NamedTuple):
    """Two bones and the hinge between them, all as in the T-pose."""

    upper: Vec3  # root joint to hinge
    lower: Vec3  # hinge to end joint
    axis: Vec3  # the limb bends by turning positively about this unit vector


@kernel
def rest_bend(limb: Limb) -> float:
    """How far from straight the T-pose already is."""
    upper, lower = across(limb.upper, limb.axis), across(limb.lower, limb.axis)
    return atan2(dot(cross(upper, lower), limb.axis), dot(upper, lower))


@kernel
def _span_terms(limb: Limb) -> tuple[float, float]:
    """The squared span is the first of these, plus the second times the cosine of the bend."""
    along = dot(limb.upper + limb.lower, limb.axis)
    upper, lower = length(across(limb.upper, limb.axis)), length(across(limb.lower, limb.axis))
    return along * along + upper * upper + lower * lower, 2.0 * upper * lower


@kernel
def span_at(limb: Limb, bend: float) -> float:
    """The distance from root to end at a bend, in radians from straight."""
    constant, swing = _span_terms(limb)
    return math.sqrt(constant + swing * sine_and_cosine(bend)[1])


@kernel
def bend_for(limb: Limb, span: float) -> float:
    """The bend that gives a span, or comes nearest to it."""
    constant, swing = _span_terms(limb)
    return math.acos(clamp((span * span - constant) / swing, -1.0, 1.0))


@kernel
def hinge_at(limb: Limb, bend: float) -> Quat:
    """The lower bone's local rotation at a bend."""
    return about(limb.axis, bend - rest_bend(limb))


@kernel
def aim_limb(limb: Limb, hinge: Quat, to_target: Vec3, pole: Vec3) -> Quat:
    """The upper bone's rotation that lays the bent limb along `to_target`, its hinge pointing to `pole`."""
    to_end = limb.upper + rotate(hinge, limb.lower)
    return aimed(to_target, cross(pole, to_target)) * inverse(aimed(to_end, limb.axis))


@kernel
def nudge_limb(limb: Limb, upper: Quat, hinge: Quat, to_target: Vec3) -> tuple[Quat, Quat]:
    """The least change to a posed limb that puts its end on a target.

    `upper` is in the space of `to_target`, and `hinge` is from the upper bone.
    """
    posed = Limb(limb.upper, rotate(hinge, limb.lower), limb.axis)
    hinge = about(limb.axis, bend_for(posed, length(to_target)) - rest_bend(posed)) * hinge
    return swing_between(rotate(upper, limb.upper + rotate(hinge, limb.lower)), to_target) * upper, hinge
