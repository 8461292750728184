// Where the camera should be, for each kind of shot.
import { Box3, MathUtils, type PerspectiveCamera, Spherical, Vector3 } from "three";
import type { Avatar } from "../scene/avatar";

export interface Shot {
  target: Vector3;
  /** From the target to the camera. */
  orbit: Spherical;
}

const WIDE = { targetHeightM: 0.95, halfHeightM: 1.3, sideMarginM: 0.8, downDegrees: 7 };
const CLOSE = { halfSizeM: 0.27, downDegrees: 1 };
/** From the head bone, at the top of the neck, to the middle of the face. */
const FACE_OFFSET_M = new Vector3(0, 0.06, 0.06);

/** The whole cast, from the audience's side. */
export function wideShot(avatars: Avatar[], camera: PerspectiveCamera): Shot {
  const bounds = new Box3().setFromPoints(avatars.map((avatar) => avatar.place("hips")));
  const size = bounds.getSize(new Vector3());
  const tilt = MathUtils.degToRad(WIDE.downDegrees);
  const halfHeightM = WIDE.halfHeightM + (size.z / 2) * Math.sin(tilt);
  const distanceM = size.z / 2 + distanceToFit(size.x / 2 + WIDE.sideMarginM, halfHeightM, camera);
  return {
    target: bounds.getCenter(new Vector3()).setY(WIDE.targetHeightM),
    orbit: new Spherical(distanceM, Math.PI / 2 - tilt, 0),
  };
}

/** One face, from the way that it points. The camera stays level, so a bowed head looks bowed. */
export function closeUp(avatar: Avatar, camera: PerspectiveCamera): Shot {
  const forward = avatar.place("head", new Vector3(0, 0, 1)).sub(avatar.place("head"));
  return {
    target: avatar.place("head", FACE_OFFSET_M),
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
