// All the meshes of a model as one, with each vertex's colour and joints.
import {
  Color,
  Mesh,
  type MeshStandardMaterial,
  type Object3D,
  SkinnedMesh,
  SRGBColorSpace,
  type Texture,
  Vector2,
  Vector3,
} from "three";
import type { Model } from "../scene/model";
import type { Joint } from "./skeleton";

const SWATCH_PIXELS = 64;
/** A vertex has a place in the T-pose; a colour; and its two strongest joints, with the first one's share. */
export const VERTEX = { position: 0, color: 3, binding: 6, values: 9 };

export interface Surface {
  vertices: Float32Array;
  /** Three for each triangle. */
  corners: Uint32Array;
}

export function surfaceOf({ vrm, skeleton }: Model): Surface {
  const values: number[] = [];
  const corners: number[] = [];
  vrm.scene.updateMatrixWorld(true);
  vrm.scene.traverseVisible((part) => {
    // Parts too thin for a shadow, such as lashes, would be smeared across the face.
    if (!(part instanceof Mesh && part.castShadow)) return;
    const first = values.length / VERTEX.values;
    addVertices(part, skeleton, values);
    const inOrder = () => Array(values.length / VERTEX.values - first).keys();
    for (const corner of part.geometry.index?.array ?? inOrder()) corners.push(first + corner);
  });
  return { vertices: Float32Array.from(values), corners: Uint32Array.from(corners) };
}

function addVertices(part: Mesh, skeleton: Joint[], values: number[]): void {
  const { position, color, uv } = part.geometry.attributes;
  const material = [part.material].flat()[0] as Partial<MeshStandardMaterial>;
  const paint = material.map && swatchOf(material.map);
  const bindingOf = binder(part, skeleton);
  const [place, colour, tint, texel] = [new Vector3(), new Color(), new Color(), new Vector2()];
  for (let vertex = 0; vertex < (position?.count ?? 0); vertex++) {
    part.getVertexPosition(vertex, place).applyMatrix4(part.matrixWorld);
    colour.set(material.color ?? "white");
    if (color && material.vertexColors) colour.multiply(tint.fromBufferAttribute(color, vertex));
    if (uv && paint) colour.multiply(paint(texel.set(uv.getX(vertex), uv.getY(vertex)), tint));
    values.push(place.x, place.y, place.z, colour.r, colour.g, colour.b, ...bindingOf(vertex));
  }
}

/** Reads a small copy of a texture, whose pixels are each the mean of many. */
function swatchOf(map: Texture): (uv: Vector2, into: Color) => Color {
  const context = new OffscreenCanvas(SWATCH_PIXELS, SWATCH_PIXELS).getContext("2d");
  context?.drawImage(map.image as ImageBitmap, 0, 0, SWATCH_PIXELS, SWATCH_PIXELS);
  const bytes = context?.getImageData(0, 0, SWATCH_PIXELS, SWATCH_PIXELS).data ?? [];
  const pixel = (share: number) => Math.min(SWATCH_PIXELS - 1, Math.floor(share * SWATCH_PIXELS));
  const level = (at: number) => (bytes[at] ?? 255) / 255;
  map.updateMatrix();
  return (uv, into) => {
    map.transformUv(uv);
    const at = 4 * (SWATCH_PIXELS * pixel(uv.y) + pixel(uv.x));
    return into.setRGB(level(at), level(at + 1), level(at + 2), SRGBColorSpace);
  };
}

/** A finger goes with its hand, and a lock of hair with the head. */
function binder(part: Mesh, skeleton: Joint[]): (vertex: number) => number[] {
  const jointOf = (node: Object3D | null): number => {
    const index = skeleton.findIndex((joint) => joint.node === node);
    return index >= 0 ? index : node ? jointOf(node.parent) : 0;
  };
  const { skinIndex, skinWeight } = part.geometry.attributes;
  const own = jointOf(part);
  if (!(part instanceof SkinnedMesh && skinIndex && skinWeight)) return () => [own, own, 1];
  const joints = part.skeleton.bones.map(jointOf);
  return (vertex) => {
    const weights = new Map<number, number>();
    for (let slot = 0; slot < 4; slot++) {
      const joint = joints[skinIndex.getComponent(vertex, slot)] ?? 0;
      weights.set(joint, (weights.get(joint) ?? 0) + skinWeight.getComponent(vertex, slot));
    }
    const [[first, most] = [own, 1], [second, less] = [own, 0]] = [...weights].sort((a, b) => b[1] - a[1]);
    return [first, second, most / (most + less) || 1];
  };
}
