import { Mesh, MeshBasicMaterial, RingGeometry, type Vector3 } from "three";

const RING = { innerM: 0.36, outerM: 0.385, segments: 64, colour: 0xe6b566, opacity: 0.7 };
/** Just clear of the shadows on the floor. */
const HEIGHT_M = 0.003;

/** A ring on the floor. */
export class Marker extends Mesh<RingGeometry, MeshBasicMaterial> {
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

  /** With no place it is hidden. */
  show(place: Vector3 | undefined, scale = 1, strength = 1): void {
    this.visible = place !== undefined && strength > 0;
    if (place) this.position.copy(place).setY(HEIGHT_M);
    this.scale.setScalar(scale);
    this.material.opacity = strength * RING.opacity;
  }
}
