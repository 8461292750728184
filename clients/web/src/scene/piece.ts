import {
  Box3,
  type BufferGeometry,
  Color,
  Float32BufferAttribute,
  Mesh,
  MeshStandardMaterial,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Place, Thing } from "../thing";
import { type Part, partsOf } from "./shapes";

const MATTE = new MeshStandardMaterial({ vertexColors: true, roughness: 0.85 });

/** One thing of the set. Its parts are merged, so that it costs one draw call. */
export class Piece extends Mesh {
  constructor(readonly thing: Thing) {
    super(mergeGeometries(partsOf(thing).map(painted)), MATTE);
    this.castShadow = thing.kind !== "mark";
    this.receiveShadow = true;
  }

  /** What it fills, in its own space. */
  ownBox(): Box3 {
    const size = new Vector3(...this.thing.size);
    return new Box3().setFromCenterAndSize(new Vector3(0, size.y / 2, 0), size);
  }

  setPlace({ position, rotation }: Place): void {
    this.position.fromArray(position);
    this.quaternion.fromArray(rotation as number[]).normalize();
    this.updateMatrix();
  }

  discard(): void {
    this.removeFromParent();
    this.geometry.dispose();
  }
}

/** Without an index, because only geometries that agree in that can be merged. */
function painted({ geometry, colour }: Part): BufferGeometry {
  const plain = geometry.index ? geometry.toNonIndexed() : geometry;
  const rgb = new Color(colour).toArray();
  const colours = Array.from({ length: plain.getAttribute("position").count }, () => rgb).flat();
  return plain.setAttribute("color", new Float32BufferAttribute(colours, 3));
}
