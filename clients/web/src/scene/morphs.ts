// Face shapes are blended on the CPU. Each moves a small patch of the face, whereas three's shader visits
// every shape at every vertex, once for the shadow and again for the picture.
import { type VRM, VRMExpressionMorphTargetBind } from "@pixiv/three-vrm";
import { BufferAttribute, BufferGeometry, DynamicDrawUsage, type Mesh } from "three";

const MORPHED_ATTRIBUTES = ["position", "normal"] as const;
const SMALLEST_VISIBLE_WEIGHT = 0.002;

/** What one face channel adds to one vertex attribute: `deltas[i]` at `offsets[i]` of the flat array. */
interface Shape {
  channel: number;
  offsets: Uint32Array;
  deltas: Float32Array;
}

/** A vertex attribute that the face moves. It is shared by all the avatars of a model. */
export interface Morph {
  attribute: (typeof MORPHED_ATTRIBUTES)[number];
  rest: Float32Array;
  shapes: Shape[];
}

/** Takes the morph targets out of a model's meshes, and returns those that the face channels drive. */
export function extractMorphs(vrm: VRM, channels: readonly string[]): Map<BufferGeometry, Morph[]> {
  const targetsByMesh = boundTargets(vrm, channels);
  const morphs = new Map<BufferGeometry, Morph[]>();
  for (const [{ geometry }, targets] of targetsByMesh) {
    const moved = MORPHED_ATTRIBUTES.filter((attribute) => geometry.morphAttributes[attribute]);
    morphs.set(
      geometry,
      moved.map((attribute) => sparseMorph(geometry, attribute, targets)),
    );
  }
  for (const geometry of morphs.keys()) geometry.morphAttributes = {};
  return morphs;
}

/** One avatar's own copy of the attributes that move, over a geometry that is otherwise shared. */
export class MorphedGeometry extends BufferGeometry {
  constructor(
    shared: BufferGeometry,
    private readonly morphs: readonly Morph[],
  ) {
    super();
    this.setIndex(shared.index);
    this.groups = shared.groups;
    this.drawRange = shared.drawRange;
    this.attributes = { ...shared.attributes };
    for (const { attribute, rest } of morphs) {
      this.setAttribute(attribute, new BufferAttribute(rest.slice(), 3).setUsage(DynamicDrawUsage));
    }
  }

  blend(weights: ArrayLike<number>): void {
    for (const { attribute, rest, shapes } of this.morphs) {
      const target = this.getAttribute(attribute);
      target.array.set(rest);
      for (const shape of shapes) addShape(target.array as Float32Array, shape, weights[shape.channel] ?? 0);
      target.needsUpdate = true;
    }
  }

  /** Lets go of the shared buffers first, because other avatars are still drawn from them. */
  override dispose(): void {
    this.setIndex(null);
    this.attributes = Object.fromEntries(
      this.morphs.map(({ attribute }) => [attribute, this.getAttribute(attribute)]),
    );
    super.dispose();
  }
}

interface BoundTarget {
  channel: number;
  index: number;
  weight: number;
}

function boundTargets(vrm: VRM, channels: readonly string[]): Map<Mesh, BoundTarget[]> {
  const targetsByMesh = new Map<Mesh, BoundTarget[]>();
  channels.forEach((name, channel) => {
    for (const bind of vrm.expressionManager?.getExpression(name)?.binds ?? []) {
      if (!(bind instanceof VRMExpressionMorphTargetBind)) continue;
      for (const mesh of bind.primitives) {
        const target = { channel, index: bind.index, weight: bind.weight };
        targetsByMesh.set(mesh, [...(targetsByMesh.get(mesh) ?? []), target]);
      }
    }
  });
  return targetsByMesh;
}

function sparseMorph(geometry: BufferGeometry, attribute: Morph["attribute"], targets: BoundTarget[]): Morph {
  const shapes = targets.map(({ channel, index, weight }) => {
    const dense = flatten(geometry.morphAttributes[attribute]?.[index]);
    const offsets: number[] = [];
    for (let offset = 0; offset < dense.length; offset++) if (dense[offset] !== 0) offsets.push(offset);
    const deltas = new Float32Array(offsets.map((offset) => weight * (dense[offset] ?? 0)));
    return { channel, offsets: new Uint32Array(offsets), deltas };
  });
  return { attribute, rest: flatten(geometry.attributes[attribute]), shapes };
}

/** Plain x, y, z floats, however the file interleaved or quantised them. */
export function flatten(source: BufferGeometry["attributes"][string] | undefined): Float32Array {
  if (!source) return new Float32Array();
  if (source instanceof BufferAttribute && source.array instanceof Float32Array) return source.array;
  const flat = new BufferAttribute(new Float32Array(3 * source.count), 3);
  for (let i = 0; i < source.count; i++) flat.setXYZ(i, source.getX(i), source.getY(i), source.getZ(i));
  return flat.array as Float32Array;
}

function addShape(values: Float32Array, { offsets, deltas }: Shape, weight: number): void {
  if (weight < SMALLEST_VISIBLE_WEIGHT) return;
  for (let i = 0; i < offsets.length; i++) {
    const offset = offsets[i] ?? 0;
    values[offset] = (values[offset] ?? 0) + weight * (deltas[i] ?? 0);
  }
}
