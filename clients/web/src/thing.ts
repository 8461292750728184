import type { Vector3Tuple } from "three";

/** A mark, obstacle, seat, prop or moving part, as docs/wire.md describes it. */
export interface Thing {
  id: string;
  kind: string;
  shape: string;
  /** Width, height and depth in metres. */
  size: Vector3Tuple;
}

/** The id of what a part belongs to, or else a thing's own. */
export function ownerOf({ id, kind }: Thing): string {
  return kind === "part" ? id.slice(0, id.lastIndexOf("__")) : id;
}

/** Where one thing is at one instant. */
export interface Place {
  /** The middle of its base, in stage space. */
  position: ArrayLike<number>;
  /** A quaternion (x, y, z, w). Unturned, a thing faces +Z. */
  rotation: ArrayLike<number>;
}
