// A stand-in's surface: one coarse skin over the whole of a model, with its colours in the vertices.
// Simplifying the model's own meshes would let its teeth through its lips, and its scalp through its hair.
import { MeshoptSimplifier } from "meshoptimizer/simplifier";
import { BufferAttribute, BufferGeometry, Vector3 } from "three";
import type { Model } from "../scene/model";
import { surfaceOf, VERTEX } from "./surface";

const TRIANGLES = 1200;
const VOXELS_HIGH = 128;
/** What a change of 1 in each costs, in heights of the body. They keep the edges of clothes, and the joints. */
const COST = { colour: 0.3, bend: 0.02 };
/** In voxels. The model is looked at from just outside the skin, so that clothes win over what they cover. */
const SEARCH = { outside: 1, cell: 2.5 };

/** `MeshoptSimplifier.ready` must have settled. */
export function likenessOf(model: Model): BufferGeometry {
  const { vertices, corners } = surfaceOf(model);
  const skin = geometryOf(MeshoptSimplifier.remesh(corners, vertices, VERTEX.values, VOXELS_HIGH, ["Solve"]));
  const voxelM = model.heightM / VOXELS_HIGH;
  const nearest = nearestAmong(vertices, SEARCH.cell * voxelM);
  const [position, normal] = [skin.getAttribute("position"), skin.getAttribute("normal")];
  const painted = new Float32Array(VERTEX.values * position.count);
  const [place, outwards] = [new Vector3(), new Vector3()];
  for (let vertex = 0; vertex < position.count; vertex++) {
    place.fromBufferAttribute(position, vertex);
    outwards.fromBufferAttribute(normal, vertex).multiplyScalar(SEARCH.outside * voxelM);
    const source = nearest(outwards.add(place));
    painted.set(vertices.subarray(source, source + VERTEX.values), VERTEX.values * vertex);
    place.toArray(painted, VERTEX.values * vertex);
  }
  return simplified(painted, Uint32Array.from(skin.index?.array ?? []));
}

/** From three places for each triangle. */
function geometryOf(places: Float32Array): BufferGeometry {
  const corners = MeshoptSimplifier.generatePositionRemap(places, 3);
  return compacted(corners, places, 3, { position: 0 });
}

function simplified(vertices: Float32Array, corners: Uint32Array): BufferGeometry {
  const { values, ...starts } = VERTEX;
  const costs = [0, 0, 0, COST.colour, COST.colour, COST.colour, 0, 0, COST.bend];
  const most = Math.min(corners.length, 3 * TRIANGLES);
  const [kept] = MeshoptSimplifier.simplifyWithAttributes(
    corners,
    vertices,
    values,
    vertices,
    values,
    costs,
    null,
    most,
    1,
    ["Prune"],
  );
  return compacted(kept, vertices, values, starts);
}

/** With only the vertices that are used. `starts` says where each attribute is within a vertex. */
function compacted(
  corners: Uint32Array,
  vertices: Float32Array,
  stride: number,
  starts: Record<string, number>,
): BufferGeometry {
  const used = [...new Set(corners)];
  const numbers = new Map(used.map((vertex, number) => [vertex, number]));
  const geometry = new BufferGeometry().setIndex(Array.from(corners, (vertex) => numbers.get(vertex) ?? 0));
  for (const [name, start] of Object.entries(starts)) {
    const triples = used.flatMap((vertex) =>
      [0, 1, 2].map((axis) => vertices[stride * vertex + start + axis] ?? 0),
    );
    geometry.setAttribute(name, new BufferAttribute(Float32Array.from(triples), 3));
  }
  geometry.computeVertexNormals();
  return geometry;
}

/** Finds where the vertex nearest to a point starts. */
function nearestAmong(vertices: Float32Array, cellM: number): (point: Vector3) => number {
  const [row, layer] = [2 ** 10, 2 ** 20];
  const cellOf = ({ x, y, z }: Vector3) =>
    Math.floor(x / cellM) + row * Math.floor(y / cellM) + layer * Math.floor(z / cellM);
  const around = [-1, 0, 1].flatMap((x) =>
    [-row, 0, row].flatMap((y) => [-layer, 0, layer].map((z) => x + y + z)),
  );
  const all = Array.from({ length: vertices.length / VERTEX.values }, (_, vertex) => VERTEX.values * vertex);
  const other = new Vector3();
  const cells = new Map<number, number[]>();
  for (const start of all) {
    const cell = cellOf(other.fromArray(vertices, start));
    if (!cells.get(cell)?.push(start)) cells.set(cell, [start]);
  }
  return (point) => {
    const near = around.map((step) => cells.get(cellOf(point) + step)).filter((cell) => cell !== undefined);
    let [nearest, least] = [0, Infinity];
    for (const cell of near.length ? near : [all]) {
      for (const start of cell) {
        const squared = other.fromArray(vertices, start).distanceToSquared(point);
        if (squared < least) [nearest, least] = [start, squared];
      }
    }
    return nearest;
  };
}
