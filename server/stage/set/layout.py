"""The marks, obstacles, seats and props on a stage."""

from itertools import count
from typing import Any, cast

import numpy as np

from common.arrays import Floats
from motion.core.records import with_attributes
from motion.core.rotations import put_quat, quat, rotate, unrotate, yawed
from motion.core.vectors import FORWARD, Vec3, put_vec, vec
from motion.world.neighbours import FIRST_BODY, MAX_OBSTACLES
from motion.world.paths import Boxes
from motion.world.pieces import NOBODY, Piece, Scenery
from motion.world.seesaw import Seesaw
from server.stage.frame import PLACE, Places, Thing
from server.stage.set.furniture import SEESAW_AXLE, SEESAW_SEAT, SEESAW_TRAVEL, solid_heights_m

SOLID = ("obstacle", "seat")
WALL_M = 1.1  # anything lower can be reached over
OVERHEAD_M = 2.0  # an obstacle that starts above this is walked under
BODY_WITHIN_M = 0.12  # of the room that it is given


class Set:
    def __init__(self) -> None:
        self.things: dict[str, Thing] = {}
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

    def place(self, thing: Thing, position: Vec3, yaw: float) -> None:
        """Add a thing, or move or reshape one. A prop leaves the hand that held it."""
        if thing.id not in self.slots:
            taken = set(self.slots.values())
            self.slots[thing.id] = next(slot for slot in count() if slot not in taken)
            self.scenery.used = max(self.slots.values()) + 1
        known = self.things.get(thing.id)
        if known is None or known[:-1] != thing[:-1]:
            self.revision += 1
            self.things[thing.id] = thing._replace(entrance=self.revision)
            self._balance(thing)
        piece = self[thing.id]
        piece.holder, piece.slipping_s, piece.slip_s = NOBODY, 0.0, 0.0
        piece.height = thing.size[1]
        for placement in (piece.on_stage, piece.settles):
            put_vec(placement.position, position)
            put_quat(placement.rotation, yawed(yaw))
        if thing.kind in SOLID:
            self._list_obstacles()

    def _balance(self, thing: Thing) -> None:
        """Make a piece a level seesaw, or no seesaw."""
        self.records["pieces"]["seesaw"][0, self.slots[thing.id]] = np.zeros((), Seesaw.dtype)
        piece, (_, height, depth) = self[thing.id], thing.size
        piece.axle_m = SEESAW_AXLE * height if thing.shape == "seesaw" else 0.0
        if piece.axle_m:
            piece.seesaw.most_tilt = SEESAW_TRAVEL * height / (SEESAW_SEAT.z * depth)

    def remove(self, name: str) -> None:
        self[name].holder = NOBODY
        del self.slots[name], self.things[name]
        self.revision += 1
        self._list_obstacles()

    def boxes(self) -> Boxes:
        solid = self._listed()
        return Boxes(
            solid["position"][:, ::2],
            np.column_stack([solid["half_width"], solid["half_depth"]]),
            solid["yaw"],
        )

    def boxes_but(self, name: str, actor_slot: int = NOBODY) -> Boxes:
        """Without one thing, nor the body of one actor."""
        pieces = self._listed()["piece"]
        return self.boxes().only(
            (pieces != self.slots.get(name, NOBODY)) & (pieces != FIRST_BODY - actor_slot)
        )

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

    def _tops(self) -> Floats:
        """The height of each of the boxes."""
        pieces, is_body = self.records["pieces"][0], self._listed()["piece"] <= FIRST_BODY
        slots = np.maximum(self._listed()["piece"], 0)
        tops: Floats = pieces["on_stage"]["position"][slots, 1] + pieces["height"][slots]
        return np.where(is_body | (pieces["axle_m"][slots] > 0.0), 0.0, tops)  # nothing rests on a seesaw

    def surface_below(self, point: Vec3) -> float:
        """The height of the highest top under a point, or of the floor."""
        tops = self._tops()
        return float(
            tops[(self.boxes().gaps(np.array(point[::2])) <= 0) & (tops <= point.y)].max(initial=0.0)
        )

    def walls_around(self, point: Vec3) -> Boxes:
        """The boxes that an arm cannot pass over on its way to a point. It may reach under or into one."""
        boxes = self.boxes()
        return boxes.only((self._tops() > max(point.y, WALL_M)) & (boxes.gaps(np.array(point[::2])) > 0))

    def props_on(self, name: str) -> list[str]:
        """The props that rest on a thing's top."""
        if name not in self.things or self.things[name].kind not in SOLID:
            return []
        width, height, depth = self.things[name].size
        turn = yawed(self.yaw(name))
        loose = (
            id for id, thing in self.things.items() if thing.kind == "prop" and self[id].holder == NOBODY
        )
        offsets = {id: unrotate(turn, self.position(id) - self.position(name)) for id in loose}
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

    def _list_obstacles(self) -> None:
        solid = [thing for thing in self.things.values() if thing.kind in SOLID]
        slots = np.array([self.slots[thing.id] for thing in solid], np.int64)
        sizes = np.array([thing.size for thing in solid]).reshape(-1, 3)
        placed = self.records["pieces"]["settles"][0, slots]
        low = placed["position"][:, 1] < OVERHEAD_M
        bodies = self._listed()[self._listed()["piece"] <= FIRST_BODY]
        listed = np.zeros(low.sum(), bodies.dtype)
        listed["piece"], listed["position"] = slots[low], placed["position"][low]
        listed["half_width"], listed["half_depth"] = sizes[low, 0] / 2, sizes[low, 2] / 2
        listed["yaw"] = 2 * np.arctan2(placed["rotation"][low, 1], placed["rotation"][low, 3])
        listed["solid_m"] = np.array(
            [solid_heights_m(thing.shape, thing.size[1]) for thing in solid]
        ).reshape(-1, 2)[low]
        self._list(np.concatenate([listed, bodies], dtype=listed.dtype))
