// Finds where to stand for a shot, by trying angles all round and counting what is wrong with each.
import { MathUtils, type Vector3 } from "three";
import { type Angle, cameraOn, fieldOf, heldBy, lensOverShoulder } from "./composing";
import {
  apartM,
  bearingOf,
  isSingle,
  offLine,
  type Player,
  pairOf,
  type Scene,
  type Shot,
  turnBetween,
} from "./scene";
import { hiddenShare, intrudes } from "./sightlines";

const { degToRad } = MathUtils;

const STEP = degToRad(6);
const LENS_DEGREES = { group: 24, single: 18, cramped: 50 };
const RISE = { wide: degToRad(7), two: degToRad(1), overSet: degToRad(24) };
/** A single looks along the other's eyeline, but only in part, and never from far below. */
const EYELINE = { share: 0.6, lowest: degToRad(-8), highest: degToRad(14) };
/** How far a shot is from the line of action, if nothing is in the way. */
const OFF_LINE = { single: degToRad(30), two: degToRad(74), least: degToRad(4) };
/** How far to the side of the other the camera passes. A narrow picture has less room for a shoulder. */
const PAST_SHOULDER_M = { most: 0.52, perAspect: 0.25 };
const ALONE_OFF_FACE = degToRad(20);
/** Past this a face is turned too far to be read. */
const READABLE = { single: degToRad(45), group: degToRad(80) };
/** A cut that keeps someone in the picture must change the angle or the size by this much. */
const JUMP = { turn: degToRad(30), sizeRatio: 1.5 };
const MOST_FACES = 6;
/** No angle shows every face of more than this, so a wide of them looks down and does not search. */
const CROWD = 24;
/** In radians from the best bearing: how far the camera would go to avoid each. */
const COST = {
  rule: 1000,
  hidden: 60,
  hiddenExtra: 2,
  flip: 3,
  turnedAway: 1.5,
  raised: 1.2,
  cramped: 1,
  intruder: 0.35,
};

/** What the audience has seen, which the next shot must agree with. */
export interface Continuity {
  /** Where the last wide stood. It sets the side of every line of action. */
  master?: { position: Vector3; bearing: number };
  showing?: { shot: Shot; angle: Angle; position: Vector3; heightM: number };
}

export interface Placing {
  angle: Angle;
  /** Whether it would cross the line, or make a jump cut. */
  breaksRule: boolean;
  hidesSubject: boolean;
}

/** The best angle to cut to or, if `sliding`, to move to within the shot. */
export function place(shot: Shot, scene: Scene, seen: Continuity, sliding = false): Placing {
  const best = bestAngle(shot, scene, seen);
  // A shoulder has only one good place in the picture. Other shots slide no further than they must.
  const from = sliding && seen.showing && shot.framing !== "over" ? seen.showing.angle.bearing : best.bearing;
  const faces = heldBy(shot, scene);
  const pair = pairOf(shot, scene);
  const watched = !pair.length && faces.length > CROWD ? [] : faces;
  const leads = watched.filter((player) => !pair.length || pair.includes(player)).slice(0, MOST_FACES);
  const extras = watched.filter((player) => !leads.includes(player)).slice(0, MOST_FACES);
  const wanted = new Set(shot.framing === "over" ? pair : faces);
  const unwanted = scene.players.filter((player) => !wanted.has(player));
  const readable = isSingle(shot) && shot.framing !== "over" ? READABLE.single : READABLE.group;
  let chosen = { angle: best, breaksRule: true, hidesSubject: true, cost: Infinity };
  for (const [angle, awkwardness] of anglesRound({ ...best, bearing: from })) {
    if (awkwardness >= chosen.cost) continue;
    const field = fieldOf(shot, angle, scene);
    const camera = cameraOn(field, angle);
    const { position } = camera;
    const hidden = sum(leads, (player) => hiddenShare(player, position, scene));
    const breaksRule =
      crosses(shot, position, scene, seen) || (!sliding && jumps(shot, angle, field.heightM, scene, seen));
    const turnedAway = ({ ahead }: Player) =>
      Math.max(0, Math.abs(turnBetween(angle.bearing, bearingOf(ahead))) - readable);
    const cost =
      awkwardness +
      COST.rule * Number(breaksRule) +
      COST.hidden * hidden +
      COST.hiddenExtra * sum(extras, (player) => hiddenShare(player, position, scene)) +
      (COST.turnedAway * sum(leads, turnedAway)) / Math.max(1, leads.length) ** 2 +
      COST.intruder * sum(unwanted, (player) => Number(intrudes(player, camera, scene.aspect))) +
      COST.flip * (shot.framing === "wide" ? flips([...leads, ...extras], position, seen) : 0);
    if (cost < chosen.cost) chosen = { angle, breaksRule, hidesSubject: hidden > 0, cost };
  }
  return chosen;
}

function* anglesRound(best: Angle): Generator<[Angle, cost: number]> {
  for (let step = 0; step * STEP < 2 * Math.PI; step++) {
    const turn = Math.ceil(step / 2) * (step % 2 ? STEP : -STEP);
    const angle = { ...best, bearing: best.bearing + turn };
    yield [angle, Math.abs(turn)];
    yield [{ ...angle, rise: RISE.overSet }, Math.abs(turn) + COST.raised];
    yield [{ ...angle, fovDegrees: LENS_DEGREES.cramped }, Math.abs(turn) + COST.cramped];
  }
}

function bestAngle(shot: Shot, scene: Scene, seen: Continuity): Angle {
  const [subject, other] = pairOf(shot, scene);
  const front = seen.master?.bearing ?? 0;
  if (shot.framing === "wide" || !subject) {
    const rise = scene.players.length > CROWD ? RISE.overSet : RISE.wide;
    return { bearing: front, rise, fovDegrees: LENS_DEGREES.group };
  }
  if (!other) {
    const facing = bearingOf(subject.ahead);
    const bearing = facing + (turnBetween(facing, front) < 0 ? -ALONE_OFF_FACE : ALONE_OFF_FACE);
    return { bearing, rise: 0, fovDegrees: LENS_DEGREES.single };
  }
  const line = other.eyes.clone().sub(subject.eyes);
  const round = (turn: number) => bearingOf(line) + (sideOf(subject, other, seen) || 1) * turn;
  if (shot.framing === "two") {
    return { bearing: round(OFF_LINE.two), rise: RISE.two, fovDegrees: LENS_DEGREES.group };
  }
  const gapM = apartM(subject.eyes, other.eyes);
  const rise = MathUtils.clamp(EYELINE.share * Math.atan2(line.y, gapM), EYELINE.lowest, EYELINE.highest);
  const pastM = Math.min(PAST_SHOULDER_M.most, PAST_SHOULDER_M.perAspect * scene.aspect);
  return shot.framing === "over"
    ? {
        bearing: round(Math.atan2(pastM, gapM)),
        rise,
        fovDegrees: lensOverShoulder(subject, other),
      }
    : { bearing: round(OFF_LINE.single), rise, fovDegrees: LENS_DEGREES.single };
}

/** The side of their line from which the audience knows two players: 1 or -1, or 0 if from neither yet. */
function sideOf(one: Player, other: Player, { master, showing }: Continuity): number {
  const shown = [showing?.shot.subject, showing?.shot.other];
  const from = shown.includes(one.id) && shown.includes(other.id) ? showing : master;
  return from ? Math.sign(offLine(one, other, from.position)) : 0;
}

/** A wide shows everyone, so it must also keep to the line of the shot before it. */
function crosses(shot: Shot, position: Vector3, scene: Scene, seen: Continuity): boolean {
  const shots = shot.framing === "wide" && seen.showing ? [shot, seen.showing.shot] : [shot];
  return shots.some((each) => {
    const [one, other] = pairOf(each, scene);
    const side = one && other && sideOf(one, other, seen);
    return side && side * offLine(one, other, position) < Math.sin(OFF_LINE.least);
  });
}

function jumps(shot: Shot, angle: Angle, heightM: number, scene: Scene, { showing }: Continuity): boolean {
  if (!showing) return false;
  const before = heldBy(showing.shot, scene);
  return (
    heldBy(shot, scene).some((player) => before.includes(player)) &&
    Math.abs(turnBetween(showing.angle.bearing, angle.bearing)) < JUMP.turn &&
    Math.max(heightM / showing.heightM, showing.heightM / heightM) < JUMP.sizeRatio
  );
}

/** How many pairs would have changed sides of the picture since the last wide. */
function flips(players: Player[], position: Vector3, { master }: Continuity): number {
  if (!master) return 0;
  const pairs = players.flatMap((one, index) => players.slice(0, index).map((other) => ({ one, other })));
  return sum(pairs, ({ one, other }) =>
    Number(offLine(one, other, position) * offLine(one, other, master.position) < 0),
  );
}

function sum<Item>(items: Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}
