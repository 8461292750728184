import { Mesh, MeshBasicMaterial, RingGeometry } from "three";
import type { Avatar } from "../scene/avatar";

const RING = { innerM: 0.36, outerM: 0.385, segments: 64, colour: 0xe6b566, opacity: 0.7 };
/** Just clear of the shadows on the floor. */
const HEIGHT_M = 0.003;

/** A ring on the floor round the selected actor. */
export class Marker extends Mesh {
  constructor() {
    super(
      new RingGeometry(RING.innerM, RING.outerM, RING.segments).rotateX(-Math.PI / 2),
      new MeshBasicMaterial({
        color: RING.colour,
        opacity: RING.opacity,
        transparent: true,
        depthWrite: false,
      }),
    );
  }

  follow(avatar: Avatar | undefined): void {
    this.visible = avatar !== undefined;
    if (avatar) this.position.copy(avatar.place("hips")).setY(HEIGHT_M);
  }
}
