// Where the camera should be, for each kind of shot.
import { Box3, MathUtils, type PerspectiveCamera, Spherical, Vector3 } from "three";
import type { Figure } from "../crowd/figure";
import type { Piece } from "../scene/piece";

export interface Shot {
  target: Vector3;
  /** From the target to the camera. */
  orbit: Spherical;
}

/** High enough that there is floor to click on. */
const WIDE = { targetHeightM: 0.76, halfHeightM: 1.25, headroomM: 0.3, downDegrees: 14 };
/** A deep crowd is seen from higher up, or its front rows would hide the rest. */
const DEEP = { fromM: 9, toM: 14, downDegrees: 24 };
const SIDE_MARGIN_M = { actor: 0.8, thing: 0.3 };
/** No more of a thing than this far from its base is framed, so that a long wall does not dwarf the cast. */
const FRAMED_REACH_M = 3;
const CLOSE = { halfSizeM: 0.27, downDegrees: 1 };
/** From the head bone, at the top of the neck, to the middle of the face. */
const FACE_OFFSET_M = new Vector3(0, 0.06, 0.06);

/** What a wide shot should hold: the actors' hips and the set, with room at the sides. */
export function stageBounds(figures: Figure[], pieces: Piece[]): Box3 {
  const bounds = new Box3();
  const add = (box: Box3, marginM: number) => bounds.union(box.expandByVector(new Vector3(marginM, 0, 0)));
  for (const figure of figures) add(new Box3().expandByPoint(figure.place("hips")), SIDE_MARGIN_M.actor);
  for (const piece of pieces) {
    const reach = new Box3().expandByPoint(piece.position).expandByScalar(FRAMED_REACH_M);
    add(piece.ownBox().applyMatrix4(piece.matrix).intersect(reach), SIDE_MARGIN_M.thing);
  }
  return bounds;
}

/** From the audience's side. */
export function wideShot(bounds: Box3, camera: PerspectiveCamera): Shot {
  const size = bounds.getSize(new Vector3());
  const depth = MathUtils.smoothstep(size.z, DEEP.fromM, DEEP.toM);
  const tilt = MathUtils.degToRad(MathUtils.lerp(WIDE.downDegrees, DEEP.downDegrees, depth));
  const aboveTargetM = bounds.max.y + WIDE.headroomM - WIDE.targetHeightM;
  const halfHeightM = Math.max(WIDE.halfHeightM, aboveTargetM) + (size.z / 2) * Math.sin(tilt);
  const distanceM = size.z / 2 + distanceToFit(size.x / 2, halfHeightM, camera);
  return {
    target: bounds.getCenter(new Vector3()).setY(WIDE.targetHeightM),
    orbit: new Spherical(distanceM, Math.PI / 2 - tilt, 0),
  };
}

/** One face, from the way that it points. The camera stays level, so a bowed head looks bowed. */
export function closeUp(figure: Figure, camera: PerspectiveCamera): Shot {
  const forward = figure.place("head", new Vector3(0, 0, 1)).sub(figure.place("head"));
  return {
    target: figure.place("head", FACE_OFFSET_M),
    orbit: new Spherical(
      distanceToFit(CLOSE.halfSizeM, CLOSE.halfSizeM, camera),
      MathUtils.degToRad(90 - CLOSE.downDegrees),
      Math.atan2(forward.x, forward.z),
    ),
  };
}

function distanceToFit(halfWidthM: number, halfHeightM: number, camera: PerspectiveCamera): number {
  return Math.max(halfHeightM, halfWidthM / camera.aspect) / Math.tan(MathUtils.degToRad(camera.fov / 2));
}
