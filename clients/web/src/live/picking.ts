// What lies under a point of the picture.
import { Plane, type Ray, Raycaster, type Vector2, Vector3 } from "three";
import type { Figure } from "../crowd/figure";
import { floorRadiusM } from "../scene/floor";
import type { Piece } from "../scene/piece";
import type { View } from "../scene/view";
import { ownerOf, type Thing } from "../thing";

export type Picked = { actorId: string } | { thing: Thing; point: Vector3 } | { floor: Vector3 };

/** A body counts as capsules between these bones: testing its skinned triangles would stall the page. */
const CAPSULES = [
  { from: "hips", to: "head", radiusM: 0.26 },
  { from: "hips", to: "leftLowerLeg", radiusM: 0.14 },
  { from: "hips", to: "rightLowerLeg", radiusM: 0.14 },
  { from: "leftLowerLeg", to: "leftFoot", radiusM: 0.14 },
  { from: "rightLowerLeg", to: "rightFoot", radiusM: 0.14 },
] as const;
/** Props are small, so a near miss counts. */
const NEAR_MISS_M = 0.04;
const FLOOR = new Plane(new Vector3(0, 1, 0));

export function pick(
  clipPoint: Vector2,
  view: View,
  figures: Map<string, Figure>,
  pieces: Piece[],
): Picked | undefined {
  const raycaster = new Raycaster();
  raycaster.setFromCamera(clipPoint, view.camera);
  const { ray } = raycaster;
  const byId = new Map(pieces.map(({ thing }) => [thing.id, thing]));
  const hits = [
    ...[...figures].map(([actorId, figure]) => ({ picked: { actorId }, distanceM: toBodyM(ray, figure) })),
    ...pieces.flatMap((piece) => {
      const thing = byId.get(ownerOf(piece.thing));
      const distanceM = toPieceM(raycaster, piece);
      return thing ? [{ picked: { thing, point: ray.at(distanceM, new Vector3()) }, distanceM }] : [];
    }),
  ].filter(({ distanceM }) => distanceM < Infinity);
  return hits.sort((a, b) => a.distanceM - b.distanceM)[0]?.picked ?? visibleFloor(ray, view);
}

function toBodyM(ray: Ray, figure: Figure): number {
  const distancesM = CAPSULES.map(({ from, to, radiusM }) => {
    const onRay = new Vector3();
    const missSquared = ray.distanceSqToSegment(figure.place(from), figure.place(to), onRay);
    return missSquared < radiusM ** 2 ? onRay.distanceTo(ray.origin) : Infinity;
  });
  return Math.min(...distancesM);
}

/** One can point between a table's legs. Anything else counts as its whole box. */
function toPieceM(raycaster: Raycaster, piece: Piece): number {
  if (piece.thing.kind === "obstacle") return raycaster.intersectObject(piece)[0]?.distance ?? Infinity;
  const ray = raycaster.ray.clone().applyMatrix4(piece.matrix.clone().invert());
  const box = piece.ownBox().expandByScalar(piece.thing.kind === "prop" ? NEAR_MISS_M : 0);
  return ray.intersectBox(box, new Vector3())?.distanceTo(ray.origin) ?? Infinity;
}

/** Beyond the floor that is drawn, a slip of the pointer would send an actor to the horizon. */
function visibleFloor(ray: Ray, { camera, target }: View): Picked | undefined {
  const floor = ray.intersectPlane(FLOOR, new Vector3());
  const radiusM = floorRadiusM(camera.position.distanceTo(target));
  return floor && floor.distanceTo(target) < radiusM ? { floor } : undefined;
}
