import { type Camera, Raycaster, Vector2, Vector3 } from "three";
import type { Avatar } from "../scene/avatar";

const BODY_RADIUS_M = 0.28;
/** A pointer that moves further than this between press and release was turning the camera. */
const CLICK_SLOP_PIXELS = 6;

export function onActorClicked(
  canvas: HTMLCanvasElement,
  camera: Camera,
  avatars: () => Map<string, Avatar>,
  pick: (id: string) => void,
): void {
  const pressedAt = new Vector2();
  canvas.addEventListener("pointerdown", (event) => pressedAt.set(event.offsetX, event.offsetY));
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    if (pressedAt.distanceTo(new Vector2(offsetX, offsetY)) > CLICK_SLOP_PIXELS) return;
    const clipPoint = new Vector2(
      (2 * offsetX) / canvas.clientWidth - 1,
      1 - (2 * offsetY) / canvas.clientHeight,
    );
    const raycaster = new Raycaster();
    raycaster.setFromCamera(clipPoint, camera);
    const id = nearestHit(raycaster, avatars());
    if (id !== undefined) pick(id);
  });
}

/** Each body counts as a capsule from floor to head: testing its skinned triangles would stall the page. */
function nearestHit({ ray }: Raycaster, avatars: Map<string, Avatar>): string | undefined {
  const hits = [...avatars].flatMap(([id, avatar]) => {
    const onRay = new Vector3();
    const missSquared = ray.distanceSqToSegment(avatar.place("hips").setY(0), avatar.place("head"), onRay);
    return missSquared < BODY_RADIUS_M ** 2 ? [{ id, distanceM: onRay.distanceTo(ray.origin) }] : [];
  });
  return hits.sort((a, b) => a.distanceM - b.distanceM)[0]?.id;
}
