// Whether a face can be seen.
import { MathUtils, Ray, Vector3 } from "three";
import type { Camera, Player, Scene } from "./scene";

/** Each is in heights of a player's crown above its eyes, and leaves some air round what it stands for. */
const CROWNS = { headRadius: 1.1, headBack: 0.6, shouldersDown: 2.6, cheek: 0.6, chin: 0.9 };
const TRUNK_RADIUS_M = 0.24;
const ELBOW_ROOM_M = 0.4;

/** How much of a face the set and the other players hide from a point, from 0 to 1. */
export function hiddenShare(player: Player, from: Vector3, scene: Scene): number {
  const across = new Vector3(0, 1, 0).cross(from.clone().sub(player.eyes));
  across.setLength(CROWNS.cheek * player.crownM);
  const points = [
    player.eyes.clone().add(across),
    player.eyes.clone().sub(across),
    lowered(player.eyes, CROWNS.chin * player.crownM),
  ];
  const inTheWay = nearLine(player.eyes, from, across.length(), scene.players);
  const hidden = points.filter((point) => {
    const ray = new Ray(point, from.clone().sub(point).normalize());
    const lengthM = point.distanceTo(from);
    return (
      inTheWay.some((other) => other !== player && meetsBody(ray, lengthM, other)) ||
      scene.solids.some(({ box, toOwn }) => {
        const own = ray.clone().applyMatrix4(toOwn);
        const met = own.intersectBox(box, new Vector3());
        // A face inside a box is in a hollow of its shape, as under a table.
        return met && !box.containsPoint(own.origin) && met.distanceTo(own.origin) < lengthM;
      })
    );
  });
  return hidden.length / points.length;
}

/** Whether some of a player would be in the foreground of a picture. */
export function intrudes(
  { hips }: Player,
  { position, target, fovDegrees }: Camera,
  aspect: number,
): boolean {
  const [aim, towards] = [target, hips].map((point) => point.clone().sub(position).setY(0)) as [
    Vector3,
    Vector3,
  ];
  const depthM = towards.dot(aim) / aim.length();
  const asideM = Math.abs(towards.cross(aim).y) / aim.length();
  const halfWidthM = depthM * aspect * Math.tan(MathUtils.degToRad(fovDegrees / 2));
  return depthM > 0 && depthM < aim.length() && asideM < halfWidthM + ELBOW_ROOM_M;
}

/** A quick look from above, which spares most of a crowd the exact test. */
function nearLine(one: Vector3, other: Vector3, slackM: number, players: Player[]): Player[] {
  const along = other.clone().sub(one).setY(0).normalize();
  return players.filter(({ hips, eyes, crownM }) => {
    const leanM = Math.abs(eyes.x - hips.x) + Math.abs(eyes.z - hips.z);
    const reachM = leanM + (CROWNS.headBack + CROWNS.headRadius) * crownM + TRUNK_RADIUS_M;
    return Math.abs((hips.x - one.x) * along.z - (hips.z - one.z) * along.x) < reachM + slackM;
  });
}

function headOf({ eyes, ahead, crownM }: Player): Vector3 {
  return eyes.clone().addScaledVector(ahead, -CROWNS.headBack * crownM);
}

function meetsBody(ray: Ray, lengthM: number, player: Player): boolean {
  const head = headOf(player);
  const shoulders = lowered(head, CROWNS.shouldersDown * player.crownM);
  const meets = (from: Vector3, to: Vector3, radiusM: number) => {
    const nearest = new Vector3();
    const isNear = ray.distanceSqToSegment(from, to, nearest) < radiusM ** 2;
    const alongM = nearest.distanceTo(ray.origin);
    return isNear && alongM > 0 && alongM < lengthM + radiusM;
  };
  return (
    meets(head, shoulders, CROWNS.headRadius * player.crownM) ||
    meets(shoulders, player.hips, TRUNK_RADIUS_M) ||
    meets(player.hips, player.hips.clone().setY(0), TRUNK_RADIUS_M)
  );
}

function lowered(point: Vector3, metres: number): Vector3 {
  return point.clone().setY(point.y - metres);
}
