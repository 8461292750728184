"""The marks, obstacles, seats and props on a stage."""

import math
from itertools import count
from typing import Any, cast

import numpy as np

from motion.core.records import with_attributes
from motion.core.rotations import IDENTITY, put_quat, quat, rotate, unrotate, yawed
from motion.core.vectors import FORWARD, LEFT, ORIGIN, UP, Vec3, dot, put_vec, vec
from motion.world.flight import Solids
from motion.world.neighbours import FIRST_BODY, MAX_OBSTACLES
from motion.world.paths import Boxes
from motion.world.pieces import MAX_PIECES, NOBODY, Piece, Scenery, start_slip
from motion.world.seesaw import Seesaw
from server.stage.frame import PART, PLACE, Places, Thing
from server.stage.set.furniture import (
    LEAVES,
    OPEN_ANGLE,
    SEESAW_AXLE,
    SEESAW_SEAT,
    SEESAW_TRAVEL,
    Block,
    blocks_of,
    surface_m,
)

SOLID = ("obstacle", "seat")
WALL_M = 1.1  # anything lower can be reached over
OVERHEAD_M = 2.0  # an obstacle that starts above this is walked under
BODY_WITHIN_M = 0.12  # of the room that it is given
LEAF = "__leaf"  # no id that a cue gives has two underscores together
UPRIGHT = 0.7  # a cosine


def leaf_of(name: str) -> str:
    return name + LEAF


class Set:
    def __init__(self) -> None:
        self.things: dict[str, Thing] = {}
        self.parts: dict[str, Thing] = {}
        self.slots: dict[str, int] = {}
        self.records = np.zeros(1, Scenery.dtype)
        self.scenery = cast(Scenery, with_attributes(self.records)[0])
        self.revision = 0  # of what there is, not of where it is

    def __getitem__(self, name: str) -> Piece:
        return self.scenery.pieces[self.slots[name]]

    def position(self, name: str) -> Vec3:
        """A seesaw's is as if it were level."""
        piece = self[name]
        return vec((piece.settles if piece.axle_m else piece.on_stage).position)

    def offset_of(self, name: str, shares: Vec3) -> Vec3:
        """Shares of a thing's width, height and depth, as metres in its own frame."""
        return Vec3(*(share * metres for share, metres in zip(shares, self.things[name].size, strict=True)))

    def point_of(self, name: str, shares: Vec3) -> Vec3:
        return self.position(name) + rotate(yawed(self.yaw(name)), self.offset_of(name, shares))

    def yaw(self, name: str) -> float:
        ahead = rotate(quat(self[name].on_stage.rotation), FORWARD)
        return float(np.arctan2(ahead.x, ahead.z))

    def footing(self, name: str) -> Vec3:
        """Under the middle of a loose thing and level with its underside, once it has come to rest."""
        size, turn = self.things[name].size, quat(self[name].settles.rotation)
        thickness_m = sum(abs(up * size_m) for up, size_m in zip(unrotate(turn, UP), size, strict=True))
        return vec(self[name].settles.position) + rotate(turn, UP * (size[1] / 2)) - UP * (thickness_m / 2)

    def is_upright(self, name: str) -> bool:
        return rotate(quat(self[name].on_stage.rotation), UP).y > UPRIGHT

    def shown(self) -> tuple[Thing, ...]:
        """The things and their moving parts, in the order of `places`."""
        return tuple(self.things.get(name) or self.parts[name] for name in self.slots)

    def has_room_for(self, thing: Thing) -> bool:
        """A door or a cupboard takes the room of several things."""
        others = [it for it in self.shown() if it.id not in (thing.id, leaf_of(thing.id))]
        taken = sum(len(blocks_of(it)) for it in (*others, thing)) + (thing.shape in LEAVES)
        return taken <= MAX_PIECES

    def place(self, thing: Thing, position: Vec3, yaw: float) -> None:
        """Add a thing, or move or reshape one. A prop leaves the hand that held it."""
        was_open, among = self.is_open(thing.id), self.parts if thing.kind == PART else self.things
        if thing.id not in self.slots:
            taken = set(self.slots.values())
            self.slots[thing.id] = next(slot for slot in count() if slot not in taken)
            self.scenery.used = max(self.slots.values()) + 1
        known = among.get(thing.id)
        if known is None or known[:-1] != thing[:-1]:
            self.revision += 1
            among[thing.id] = thing._replace(entrance=self.revision)
            self._balance(thing)
        piece = self[thing.id]
        piece.holder, piece.slipping_s, piece.slip_s = NOBODY, 0.0, 0.0
        piece.height = thing.size[1]
        for placement in (piece.on_stage, piece.settles):
            put_vec(placement.position, position)
            put_quat(placement.rotation, yawed(yaw))
        if thing.shape in LEAVES:
            self.hang_leaf(thing.id, was_open)
        elif leaf_of(thing.id) in self.parts:
            self.remove(leaf_of(thing.id))
        if thing.kind in SOLID:
            self.list_obstacles()

    def slide(self, name: str, by: Vec3, seconds: float) -> None:
        """It is an obstacle in its new place from the start."""
        settles = vec(self[name].settles.position) + by, quat(self[name].settles.rotation)
        start_slip(self[name], (ORIGIN, IDENTITY), settles, seconds)
        self.list_obstacles()

    def hang_leaf(self, name: str, is_open: bool) -> None:
        leaf = LEAVES[self.things[name].shape]
        part = Thing(leaf_of(name), PART, leaf.shape, self.offset_of(name, leaf.size)[:])
        self.place(part, *self._leaf_place(name, is_open))
        self.list_obstacles()

    def swing_leaf(self, name: str, opens: bool, seconds: float, slams: bool) -> None:
        piece, (position, yaw) = self[leaf_of(name)], self._leaf_place(name, opens)
        start_slip(piece, (ORIGIN, IDENTITY), (position, yawed(yaw)), seconds)
        piece.pivot[:], piece.slams = LEFT * (self.parts[leaf_of(name)].size[0] / 2), slams
        self.list_obstacles()

    def _leaf_place(self, name: str, is_open: bool) -> tuple[Vec3, float]:
        leaf, yaw = LEAVES[self.things[name].shape], self.yaw(name) + OPEN_ANGLE * is_open
        half_width = LEFT * (self.offset_of(name, leaf.size).x / 2)
        return self.point_of(name, leaf.hinge) - rotate(yawed(yaw), half_width), yaw

    def is_open(self, name: str) -> bool:
        """Or opening."""
        if leaf_of(name) not in self.parts:
            return False
        leaf, frame = (rotate(quat(self[it].settles.rotation), FORWARD) for it in (leaf_of(name), name))
        return dot(leaf, frame) < math.cos(OPEN_ANGLE / 2)

    def cupboard_round(self, point: Vec3) -> str:
        """Its name, if the point is in one."""
        for name, thing in self.things.items():
            if thing.shape == "cupboard":
                x, y, z = unrotate(yawed(self.yaw(name)), point - self.position(name))
                if max(2 * abs(x) / thing.size[0], y / thing.size[1], 2 * abs(z) / thing.size[2]) < 1.0:
                    return name
        return ""

    def _balance(self, thing: Thing) -> None:
        """Make a piece a level seesaw, or no seesaw."""
        self.records["pieces"]["seesaw"][0, self.slots[thing.id]] = np.zeros((), Seesaw.dtype)
        piece, (_, height, depth) = self[thing.id], thing.size
        piece.axle_m = SEESAW_AXLE * height if thing.shape == "seesaw" else 0.0
        if piece.axle_m:
            piece.seesaw.most_tilt = SEESAW_TRAVEL * height / (SEESAW_SEAT.z * depth)

    def remove(self, name: str) -> None:
        for gone in (name, leaf_of(name)):
            if gone in self.slots:
                self[gone].holder = NOBODY
                del self.slots[gone], (self.things if gone in self.things else self.parts)[gone]
        self.revision += 1
        self.list_obstacles()

    def boxes(self) -> Boxes:
        solid = self._listed()
        return Boxes(
            solid["position"][:, ::2],
            np.column_stack([solid["half_width"], solid["half_depth"]]),
            solid["yaw"],
        )

    def boxes_but(self, name: str, actor_slot: int = NOBODY) -> Boxes:
        """Without one thing and its leaf, nor the body of one actor."""
        left_out = [*(self.slots.get(it, NOBODY) for it in (name, leaf_of(name))), FIRST_BODY - actor_slot]
        return self.boxes().only(~np.isin(self._listed()["piece"], left_out))

    def furniture(self) -> Boxes:
        """Without the bodies that are on the floor."""
        return self.boxes().only(self._listed()["piece"] > FIRST_BODY)

    def lay_body(self, actor_slot: int, room: Boxes | None) -> None:
        """An actor who kneels, sits or lies on the floor is an obstacle too, until it gets up."""
        listed = self._listed()
        kept = listed[listed["piece"] != FIRST_BODY - actor_slot]
        if room:
            body = np.zeros(1, listed.dtype)
            body["piece"], body["position"][:, ::2], body["yaw"] = (
                FIRST_BODY - actor_slot,
                room.centres,
                room.yaws,
            )
            body["half_width"], body["half_depth"] = np.maximum(room.half_sizes - BODY_WITHIN_M, 0.0).T
            kept = np.concatenate([kept, body], dtype=listed.dtype)
        self._list(kept)

    def _listed(self) -> np.ndarray[Any, Any]:
        around = self.records["around"][0]
        listed: np.ndarray[Any, Any] = around["obstacles"][: around["obstacle_count"]]
        return listed

    def _list(self, obstacles: np.ndarray[Any, Any]) -> None:
        """If the list is full, it is bodies that are left off."""
        self.scenery.around.obstacle_count = min(len(obstacles), MAX_OBSTACLES)
        self._listed()[:] = obstacles[:MAX_OBSTACLES]

    def solids(self) -> Solids:
        """What a flying prop can meet. It may pass under a table."""
        listed = self._listed()
        return Solids(self.boxes(), listed["position"][:, 1] + listed["solid_m"][:, 0], listed["top_m"])

    def surface_below(self, point: Vec3) -> float:
        """The height of the highest top under a point, or of the floor."""
        tops = self._listed()["top_m"]
        return float(
            tops[(self.boxes().gaps(np.array(point[::2])) <= 0) & (tops <= point.y)].max(initial=0.0)
        )

    def walls_around(self, point: Vec3) -> Boxes:
        """The boxes that an arm cannot pass over on its way to a point. It may reach under or into one."""
        boxes = self.boxes()
        return boxes.only(
            (self._listed()["top_m"] > max(point.y, WALL_M)) & (boxes.gaps(np.array(point[::2])) > 0)
        )

    def props_on(self, name: str) -> list[str]:
        """The props that rest on a thing's top."""
        if name not in self.things or self.things[name].kind not in SOLID:
            return []
        (width, _, depth), height = self.things[name].size, surface_m(self.things[name])
        turn = yawed(self.yaw(name))
        loose = (
            id for id, thing in self.things.items() if thing.kind == "prop" and self[id].holder == NOBODY
        )
        offsets = {id: unrotate(turn, self.footing(id) - self.position(name)) for id in loose}
        return [
            id
            for id, p in offsets.items()
            if abs(p.y - height) < 0.01 and max(abs(p.x) / width, abs(p.z) / depth) <= 0.5
        ]

    def places(self) -> Places:
        return self.places_in(self.records)

    def places_in(self, records: np.ndarray[Any, Any]) -> Places:
        """By the set's own records, or a copy of them."""
        if not self.slots:
            return np.empty(0, PLACE)
        places: Places = records["pieces"]["on_stage"][0, list(self.slots.values())].astype(PLACE)
        return places

    def list_obstacles(self) -> None:
        rows = [
            self._box_of(thing, block)
            for thing in self.shown()
            if thing.kind in SOLID or thing.id.endswith(LEAF)
            if self[thing.id].settles.position[1] < OVERHEAD_M
            for block in blocks_of(thing)
        ]
        bodies = self._listed()[self._listed()["piece"] <= FIRST_BODY]
        self._list(np.concatenate([np.array(rows, bodies.dtype), bodies], dtype=bodies.dtype))

    def _box_of(self, thing: Thing, block: Block) -> tuple[Any, ...]:
        """The fields of an ObstacleBox."""
        (width, _, depth), placed = thing.size, self[thing.id].settles
        base, turn = vec(placed.position), quat(placed.rotation)
        middle = base + rotate(turn, Vec3(block.x * width, 0.0, block.z * depth))
        halves, yaw = (block.width * width / 2, block.depth * depth / 2), 2 * math.atan2(turn.y, turn.w)
        top_m = block.top_m and base.y + block.top_m
        return self.slots[thing.id], middle, *halves, yaw, top_m, block.solid_m, thing.kind == "seat"
