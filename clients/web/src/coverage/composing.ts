// Turns a shot and an angle into a camera: how much is in the picture, with what headroom and looking room.
import { Box3, MathUtils, Vector3 } from "three";
import {
  apartM,
  bearingOf,
  type Camera,
  type Player,
  pairOf,
  playerOf,
  type Scene,
  type Shot,
} from "./scene";

/** The picture's height, in heights of the subject's crown above its eyes, and how far down it the eyes are. */
const SINGLES = {
  over: { crowns: 5.4, eyesDown: 0.31 },
  medium: { crowns: 5.6, eyesDown: 0.29 },
  close: { crowns: 3.7, eyesDown: 0.36 },
  tight: { crowns: 2.55, eyesDown: 0.43 },
};
/** A single's least width, as a share of its height, which matters in an upright picture. */
const LEAST_WIDTH = 0.8;
/** How far a face is put from the middle, as a share of the width, when it looks well to one side. */
const LOOKING_ROOM = { share: 0.13, fullAtSine: 0.3 };
const BEHIND_SHOULDER_M = 2;
/** Room round a group. The headroom is a share of the height, and a two-shot reaches this far below the eyes. */
const GROUP = { sideM: { wide: 0.65, two: 0.4 }, headroom: 0.08, floorM: 0.14, twoDownM: 0.5 };
/** A two-shot takes in whoever is within `nearM` of the pair, and within `halfWidthM` of its edge. */
const BYSTANDER = { nearM: 1.5, halfWidthM: 0.35 };
/** Once people talk, a wide leaves out those further than this from them. */
const COMPANY_M = 6;

/** Where the camera stands, as seen from what it looks at. */
export interface Angle {
  bearing: number;
  /** Above the level, in radians. */
  rise: number;
  /** The vertical field of view. A wider lens stands nearer. */
  fovDegrees: number;
}

/** The rectangle of the stage that fills the picture. */
export interface Field {
  centre: Vector3;
  heightM: number;
}

export function cameraOn({ centre, heightM }: Field, angle: Angle): Camera {
  const distanceM = heightM / 2 / Math.tan(MathUtils.degToRad(angle.fovDegrees / 2));
  const position = centre.clone().addScaledVector(towards(angle), distanceM);
  return { position, target: centre.clone(), fovDegrees: angle.fovDegrees };
}

/** Those whom a shot must hold. */
export function heldBy(shot: Shot, scene: Scene): Player[] {
  const pair = pairOf(shot, scene);
  if (shot.framing === "two") return pair;
  if (shot.framing !== "wide") return pair.slice(0, 1);
  const isNear = ({ hips }: Player) => pair.some((player) => apartM(player.hips, hips) < COMPANY_M);
  return pair.length ? scene.players.filter(isNear) : scene.players;
}

export function fieldOf(shot: Shot, angle: Angle, scene: Scene): Field {
  const held = heldBy(shot, scene);
  const [subject] = held;
  if (!subject) return { centre: new Vector3(0, 1, 0), heightM: 2.5 };
  if (shot.framing === "wide") return group(held, "wide", angle, scene.aspect);
  if (shot.framing === "two") return twoShot(held, angle, scene);
  const { crowns, eyesDown } = SINGLES[shot.framing];
  const heightM = crowns * subject.crownM * Math.max(1, LEAST_WIDTH / scene.aspect);
  // The room is left towards the other, so that the picture does not swing with each glance away.
  const looks = playerOf(scene, shot.other)?.eyes.clone().sub(subject.eyes) ?? subject.ahead;
  const aside = MathUtils.clamp(Math.sin(bearingOf(looks) - angle.bearing) / LOOKING_ROOM.fullAtSine, -1, 1);
  const { right, up } = axes(angle);
  const centre = subject.eyes
    .clone()
    .addScaledVector(right, aside * LOOKING_ROOM.share * (heightM * scene.aspect - subject.crownM))
    .addScaledVector(up, (eyesDown - 0.5) * heightM);
  return { centre, heightM };
}

/** The lens that puts the camera a little behind the other's shoulder. */
export function lensOverShoulder(subject: Player, other: Player): number {
  const distanceM = apartM(subject.eyes, other.eyes) + BEHIND_SHOULDER_M;
  return 2 * MathUtils.radToDeg(Math.atan((SINGLES.over.crowns * subject.crownM) / 2 / distanceM));
}

function twoShot(pair: Player[], angle: Angle, { players, aspect }: Scene): Field {
  const field = group(pair, "two", angle, aspect);
  const { position } = cameraOn(field, angle);
  const [{ right }, back] = [axes(angle), towards(angle)];
  const widening = aspect * Math.tan(MathUtils.degToRad(angle.fovDegrees / 2));
  const sliced = players.filter((player) => {
    if (pair.includes(player) || pair.every(({ hips }) => apartM(hips, player.hips) > BYSTANDER.nearM))
      return false;
    const seen = player.eyes.clone().sub(position);
    return Math.abs(Math.abs(seen.dot(right)) + seen.dot(back) * widening) < BYSTANDER.halfWidthM;
  });
  return sliced.length ? group([...pair, ...sliced], "two", angle, aspect) : field;
}

function group(players: Player[], framing: "wide" | "two", angle: Angle, aspect: number): Field {
  const { right, up } = axes(angle);
  const back = towards(angle);
  const points = players.flatMap(({ eyes, hips, crownM }) => [
    eyes.clone().setY(eyes.y + crownM),
    hips.clone().setY(framing === "wide" ? -GROUP.floorM : eyes.y - GROUP.twoDownM),
  ]);
  const seen = points.map((point) => new Vector3(point.dot(right), point.dot(up), point.dot(back)));
  const bounds = new Box3().setFromPoints(seen);
  const [middle, size] = [bounds.getCenter(new Vector3()), bounds.getSize(new Vector3())];
  const flatHeightM = Math.max(size.y / (1 - GROUP.headroom), (size.x + 2 * GROUP.sideM[framing]) / aspect);
  // Spare height goes below a two-shot's heads, and is shared out in a wide.
  const spareM = framing === "wide" ? (flatHeightM * (1 - GROUP.headroom) - size.y) / 2 : 0;
  middle.y = bounds.max.y + spareM + (GROUP.headroom - 0.5) * flatHeightM;
  // Whoever is nearer than the middle looks larger, so the camera draws back by as much.
  const heightM = flatHeightM + size.z * Math.tan(MathUtils.degToRad(angle.fovDegrees / 2));
  const centre = right.multiplyScalar(middle.x).addScaledVector(up, middle.y).addScaledVector(back, middle.z);
  return { centre, heightM };
}

function towards({ bearing, rise }: Angle): Vector3 {
  return new Vector3().setFromSphericalCoords(1, Math.PI / 2 - rise, bearing);
}

function axes(angle: Angle): { right: Vector3; up: Vector3 } {
  const right = new Vector3(Math.cos(angle.bearing), 0, -Math.sin(angle.bearing));
  return { right, up: towards(angle).cross(right) };
}
