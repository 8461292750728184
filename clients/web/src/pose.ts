/** The names of a pose's channels, in order. */
export interface Channels {
  bones: readonly string[];
  face: readonly string[];
}

/** One actor at one instant, in the space that docs/wire.md describes. */
export interface Pose {
  /** Stage space, metres. */
  hips: ArrayLike<number>;
  /** One normalised quaternion (x, y, z, w) for each bone, end to end. */
  rotations: ArrayLike<number>;
  /** One weight from 0 to 1 for each face channel. */
  face: ArrayLike<number>;
}

/** Its quaternions may be of any length. */
export type Bones = Omit<Pose, "face">;
