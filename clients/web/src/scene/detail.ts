// Drawing in software costs by the triangle, and in a wide shot most triangles are smaller than a pixel.
import { MeshoptSimplifier } from "meshoptimizer/simplifier";
import { BufferAttribute, type BufferGeometry } from "three";
import { flatten } from "./morphs";

/** How far the coarse surface may stray from the true one. */
const TOLERANCE_M = 0.001;
/** What a change of 1 in each costs, in metres of straying. */
const COST_M = { normal: 0.004, colour: 0.2, skinning: 0.05 };
/** Smaller parts, such as eyes and brows, save little and carry the acting. */
const FEWEST_TRIANGLES = 2000;
/** The coarse surface is shown once a pixel covers this much of the actor. */
const COARSE_FROM_M_PER_PIXEL = 0.002;

/** Gives a geometry a second, shorter list of triangles over the same vertices, and switches between them. */
export class Detail {
  private constructor(
    private readonly geometry: BufferGeometry,
    private readonly fineCount: number,
  ) {}

  static suits(geometry: BufferGeometry): boolean {
    return (geometry.index?.count ?? 0) >= 3 * FEWEST_TRIANGLES && geometry.groups.length === 0;
  }

  /** `MeshoptSimplifier.ready` must have settled. */
  static of(geometry: BufferGeometry): Detail {
    const fine = Uint32Array.from(geometry.index?.array ?? []);
    const { values, costs } = preservedAttributes(geometry);
    const positions = flatten(geometry.attributes.position);
    const [coarse] = MeshoptSimplifier.simplifyWithAttributes(
      fine,
      positions,
      3,
      values,
      costs.length,
      costs,
      null,
      0,
      TOLERANCE_M,
      ["ErrorAbsolute", "LockBorder"],
    );
    const both = new Uint32Array(fine.length + coarse.length);
    both.set(fine);
    both.set(coarse, fine.length);
    geometry.setIndex(new BufferAttribute(both, 1));
    return new Detail(geometry, fine.length);
  }

  fit(metresPerPixel: number): void {
    if (metresPerPixel >= COARSE_FROM_M_PER_PIXEL) this.geometry.setDrawRange(this.fineCount, Infinity);
    else this.geometry.setDrawRange(0, this.fineCount);
  }
}

/** The values besides position that simplifying must respect, interleaved by vertex, and the cost of each. */
function preservedAttributes(geometry: BufferGeometry): { values: Float32Array; costs: number[] } {
  const { normal, color, skinWeight } = geometry.attributes;
  const { count } = geometry.getAttribute("position");
  const costs = [...Array(3).fill(COST_M.normal), ...Array(3).fill(COST_M.colour), COST_M.skinning];
  const values = new Float32Array(count * costs.length);
  for (let vertex = 0; vertex < count; vertex++) {
    const start = vertex * costs.length;
    for (let axis = 0; axis < 3; axis++) {
      values[start + axis] = normal?.getComponent(vertex, axis) ?? 0;
      values[start + 3 + axis] = color?.getComponent(vertex, axis) ?? 0;
    }
    // The strongest bone's weight dips at every joint, which keeps the vertices that let it bend.
    values[start + 6] = Math.max(...[0, 1, 2, 3].map((slot) => skinWeight?.getComponent(vertex, slot) ?? 0));
  }
  return { values, costs };
}
