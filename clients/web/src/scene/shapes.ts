// What each thing looks like. Every shape fills its size, and has its origin in the middle of its base.
import {
  type BufferGeometry,
  CylinderGeometry,
  LatheGeometry,
  Matrix4,
  RingGeometry,
  Shape,
  ShapeGeometry,
  SphereGeometry,
  Vector2,
  type Vector2Tuple,
  type Vector3Tuple,
} from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import models from "../../../../server/stage/set/models.json";
import type { Thing } from "../thing";

export interface Part {
  geometry: BufferGeometry;
  colour: number;
}

const CLAY = {
  chalk: 0x9aa5b8,
  stone: 0x6f7889,
  oak: 0xa8825e,
  walnut: 0x755843,
  teal: 0x57858a,
  cream: 0xe6dcc8,
  green: 0x5c9470,
  coral: 0xd06c55,
  blue: 0x5474ab,
  plum: 0x96709c,
  gold: 0xd9ae55,
  ink: 0x2f3542,
  glow: 0xa5dbe0,
};

const ROUND_SEGMENTS = 32;
const BEVEL = { mostM: 0.018, ofThinnestSide: 0.15, segments: 2 };
/** Marks lie just clear of the shadows on the floor. */
const MARK = { liftM: 0.002, innerShare: 0.82 };
const BOOK_COVER_SHARE = 0.14;

// Outlines, in shares of the radius and the height.
// biome-ignore format: one outline a line
const OUTLINES = {
  cup: [[0, 0], [0.7, 0], [0.78, 0.04], [0.9, 0.4], [1, 0.97], [0.95, 1], [0.88, 0.97], [0.78, 0.4], [0.66, 0.12], [0, 0.1]],
  bottle: [[0, 0], [0.88, 0], [1, 0.03], [1, 0.1], [1, 0.55], [0.92, 0.62], [0.48, 0.73], [0.38, 0.79], [0.36, 0.93]],
  cap: [[0, 0.92], [0.44, 0.92], [0.46, 0.93], [0.46, 0.99], [0.4, 1], [0, 1]],
  /** In shares of the radius, to the side and ahead. */
  pointer: [[0, 0.74], [-0.45, -0.15], [0, 0.08], [0.45, -0.15]],
} satisfies Record<string, Vector2Tuple[]>;

interface Furniture {
  topM: number;
  legM: number;
  /** How far the top juts past the legs. */
  overhangM: number;
  /** The height of the rails between the legs, as a share of the legs'. */
  railShare: number;
  colour: number;
}
const TABLE: Furniture = { topM: 0.045, legM: 0.06, overhangM: 0.05, railShare: 1, colour: CLAY.oak };
const STOOL: Furniture = { topM: 0.06, legM: 0.04, overhangM: 0.025, railShare: 0.4, colour: CLAY.teal };

/** Plain solids, in metres at the model's own size. `lean` shears one forward as it rises. */
interface Model {
  size: Vector3Tuple;
  parts: { form: string; clay: keyof typeof CLAY; base: Vector3Tuple; size: Vector3Tuple; lean?: number }[];
}
const MODELS = new Map(Object.entries(models as unknown as Record<string, Model>));

/** A shape that this page does not know is drawn as a box. */
export function partsOf({ kind, shape, size }: Thing): Part[] {
  const model = MODELS.get(shape);
  if (model) return modelled(model, size);
  switch (shape) {
    case "spot":
      return [ring(size)];
    case "arrow":
      return [ring(size), flat(new ShapeGeometry(new Shape(points(OUTLINES.pointer))), size)];
    case "table":
      return furniture(size, TABLE);
    case "stool":
      return furniture(size, STOOL);
    case "cup":
      return [turned(OUTLINES.cup, size, CLAY.cream)];
    case "bottle":
      return [turned(OUTLINES.bottle, size, CLAY.green), turned(OUTLINES.cap, size, CLAY.cream)];
    case "ball":
      return [ball(size)];
    case "book":
      return book(size);
    default:
      return [block(size, [0, 0, 0], kind === "prop" ? CLAY.plum : CLAY.stone)];
  }
}

function points(outline: Vector2Tuple[]): Vector2[] {
  return outline.map((point) => new Vector2(...point));
}

function ring(size: Vector3Tuple): Part {
  return flat(new RingGeometry(MARK.innerShare, 1, 2 * ROUND_SEGMENTS), size);
}

/** Lays a drawing of unit radius on the floor, with its top to +Z. */
function flat(drawing: BufferGeometry, [width, , depth]: Vector3Tuple): Part {
  drawing.scale(width / 2, depth / 2, 1).rotateX(-Math.PI / 2);
  return { geometry: drawing.rotateY(Math.PI).translate(0, MARK.liftM, 0), colour: CLAY.chalk };
}

function block(size: Vector3Tuple, [x, y, z]: Vector3Tuple, colour: number): Part {
  const bevelM = Math.min(BEVEL.mostM, BEVEL.ofThinnestSide * Math.min(...size));
  const geometry = new RoundedBoxGeometry(...size, BEVEL.segments, bevelM);
  return { geometry: geometry.translate(x, y + size[1] / 2, z), colour };
}

function turned(outline: Vector2Tuple[], [width, height, depth]: Vector3Tuple, colour: number): Part {
  const geometry = new LatheGeometry(points(outline), ROUND_SEGMENTS);
  return { geometry: geometry.scale(width / 2, height, depth / 2), colour };
}

function ball(size: Vector3Tuple): Part {
  const geometry = new SphereGeometry(0.5, ROUND_SEGMENTS, ROUND_SEGMENTS / 2).translate(0, 0.5, 0);
  return { geometry: geometry.scale(...size), colour: CLAY.coral };
}

function modelled(model: Model, [width, height, depth]: Vector3Tuple): Part[] {
  return model.parts.map(({ form, clay, base, size, lean = 0 }) => {
    const { geometry } =
      form === "block" ? block(size, [0, 0, 0], 0) : form === "ball" ? ball(size) : rod(form, size);
    geometry.applyMatrix4(new Matrix4().makeShear(0, 0, 0, lean, 0, 0)).translate(...base);
    geometry.scale(width / model.size[0], height / model.size[1], depth / model.size[2]);
    return { geometry, colour: CLAY[clay] };
  });
}

function rod(form: string, size: Vector3Tuple): Pick<Part, "geometry"> {
  const geometry = new CylinderGeometry(0.5, 0.5, 1, ROUND_SEGMENTS);
  if (form === "rod_x") geometry.rotateZ(Math.PI / 2);
  if (form === "rod_z") geometry.rotateX(Math.PI / 2);
  return { geometry: geometry.translate(0, 0.5, 0).scale(...size) };
}

function furniture([width, height, depth]: Vector3Tuple, style: Furniture): Part[] {
  // A very small piece is a scale model, so that its legs still fit under it.
  const scale = Math.min(1, Math.min(width, height, depth) / (4 * style.legM));
  const [topM, legM, overhangM] = [scale * style.topM, scale * style.legM, scale * style.overhangM];
  const [x, z] = [(width - legM) / 2 - overhangM, (depth - legM) / 2 - overhangM];
  const railM = 0.6 * legM;
  const railY = style.railShare * (height - topM - railM);
  const wood = (size: Vector3Tuple, base: Vector3Tuple) => block(size, base, CLAY.walnut);
  return [
    block([width, topM, depth], [0, height - topM, 0], style.colour),
    ...[-1, 1].flatMap((side) => [
      wood([legM, height - topM / 2, legM], [side * x, 0, z]),
      wood([legM, height - topM / 2, legM], [side * x, 0, -z]),
      wood([2 * x, railM, railM], [0, railY, side * z]),
      wood([railM, railM, 2 * z], [side * x, railY, 0]),
    ]),
  ];
}

/** Its spine faces +Z. It stands, or lies flat if it is wider than it is high. */
function book([width, height, depth]: Vector3Tuple): Part[] {
  if (width > height) {
    const parts = book([height, width, depth]);
    for (const { geometry } of parts) geometry.rotateZ(Math.PI / 2).translate(width / 2, height / 2, 0);
    return parts;
  }
  const coverM = BOOK_COVER_SHARE * Math.min(width, depth);
  return [
    block([width - coverM, height - 2 * coverM, depth - 2 * coverM], [0, coverM, 0], CLAY.cream),
    block([width - coverM, height, coverM], [0, 0, (depth - coverM) / 2], CLAY.blue),
    ...[-1, 1].map((side) =>
      block([coverM, height, depth], [(side * (width - coverM)) / 2, 0, 0], CLAY.blue),
    ),
  ];
}
