// What coverage knows of the stage. All places are in stage space, in metres.
import type { Box3, Matrix4, Vector3 } from "three";

export interface Player {
  id: string;
  /** The point between them. */
  eyes: Vector3;
  /** The way that the head points, of length 1. */
  ahead: Vector3;
  hips: Vector3;
  /** From the eyes to the top of the hair. */
  crownM: number;
  /** The strongest emotion, from 0 to 1. */
  feeling: number;
}

/** A box of the set. */
export interface Solid {
  box: Box3;
  /** From stage space to the box's own. */
  toOwn: Matrix4;
}

export interface Scene {
  timeS: number;
  /** The picture's width over its height. */
  aspect: number;
  players: Player[];
  solids: Solid[];
}

export interface Camera {
  position: Vector3;
  target: Vector3;
  /** Vertical. */
  fovDegrees: number;
}

export type Framing = "wide" | "two" | "over" | "medium" | "close" | "tight";

/** What a shot is of. All but a wide have a subject, and the line of action runs from it to the other. */
export interface Shot {
  framing: Framing;
  subject?: string;
  other?: string;
}

export function playerOf(scene: Scene, id: string | undefined): Player | undefined {
  return scene.players.find((player) => player.id === id);
}

/** The subject and the other, as far as they are on stage. */
export function pairOf(shot: Shot, scene: Scene): Player[] {
  return [shot.subject, shot.other].flatMap((id) => playerOf(scene, id) ?? []);
}

export function isSingle({ framing }: Shot): boolean {
  return framing !== "wide" && framing !== "two";
}

export function apartM(one: Vector3, other: Vector3): number {
  return Math.hypot(one.x - other.x, one.z - other.z);
}

/** In radians about the vertical. 0 is towards the audience, on +Z. */
export function bearingOf({ x, z }: Vector3): number {
  return Math.atan2(x, z);
}

/** The shorter way from one bearing to another. */
export function turnBetween(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

/** The sine of the angle at which a point lies off the line between two players. Its sign is the side. */
export function offLine(one: Player, other: Player, point: Vector3): number {
  const middle = one.eyes.clone().lerp(other.eyes, 0.5);
  return Math.sin(bearingOf(point.clone().sub(middle)) - bearingOf(other.eyes.clone().sub(one.eyes)));
}
