import type { Vector3Tuple } from "three";

/** A mark, obstacle, seat or prop, as docs/wire.md describes it. */
export interface Thing {
  id: string;
  kind: string;
  shape: string;
  /** Width, height and depth in metres. */
  size: Vector3Tuple;
}

/** Where one thing is at one instant. */
export interface Place {
  /** The middle of its base, in stage space. */
  position: ArrayLike<number>;
  /** A quaternion (x, y, z, w). Unturned, a thing faces +Z. */
  rotation: ArrayLike<number>;
}
