// The messages of docs/wire.md, as far as this page uses them.
import type { Vector2Tuple, Vector3Tuple } from "three";
import type { Channels, Pose } from "../pose";
import type { Place, Thing } from "../thing";

export const WIRE_VERSION = 1;

export interface Actor {
  id: string;
  name: string;
  avatar: string;
}

export interface Cast {
  actors: Actor[];
  things: Thing[];
}

export interface Hello extends Channels, Cast {
  event: "hello";
  wire: number;
  mood: string[];
  emotions: string[];
  layers: string[];
}

export type StageEvent =
  Hello | ({ event: "cast" } & Cast) | { event: "cue.failed"; error: string; reason?: string };

export interface Mood {
  pleasure: number;
  arousal: number;
  dominance: number;
}

/** A cue that has yet to be addressed to an actor. */
export type Direction =
  | ({ cue: "mood"; hold: boolean } & Partial<Mood>)
  | { cue: "feel"; emotion: string; intensity: number; hold: boolean }
  | { cue: "look"; target: string | Vector3Tuple }
  | { cue: "gain"; layer: string; value: number }
  | { cue: "walk"; to: string | Vector2Tuple }
  | { cue: "sit"; on: string }
  | { cue: "take"; prop: string }
  | { cue: "calm" | "look" };

export type Cue = Direction & { actor: string };

export interface ActorState extends Pose {
  mood: Mood;
  /** Intensities in the order of the hello's `emotions`. */
  emotions: Float32Array;
}

const HEADER = { tick: 8, actorCount: 32, actorBytes: 36, thingCount: 40, thingBytes: 44, bytes: 48 };
const I16_UNIT = 32767;

/** A binary frame. Actors are decoded on demand, because a slow page draws few of the frames it gets. */
export class Frame {
  private readonly data: DataView;

  constructor(
    buffer: ArrayBuffer,
    private readonly hello: Hello,
  ) {
    this.data = new DataView(buffer);
  }

  get tick(): number {
    return Number(this.data.getBigUint64(HEADER.tick, true));
  }

  /** The actor at this index in the cast, if there is one. */
  actor(index: number): ActorState | undefined {
    const { hello } = this;
    if (index < 0 || index >= this.header("actorCount")) return undefined;
    const values = new Values(this.data, HEADER.bytes + index * this.header("actorBytes"));
    const hips = values.floats(3);
    const rotations = values.fractions(4 * hello.bones.length);
    const face = values.fractions(hello.face.length);
    const [pleasure = 0, arousal = 0, dominance = 0] = values.fractions(hello.mood.length);
    const emotions = values.fractions(hello.emotions.length);
    return { hips, rotations, face, mood: { pleasure, arousal, dominance }, emotions };
  }

  /** The place of the thing at this index in the cast, if there is one. */
  place(index: number): Place | undefined {
    if (index >= this.header("thingCount")) return undefined;
    const afterActors = HEADER.bytes + this.header("actorCount") * this.header("actorBytes");
    const values = new Values(this.data, afterActors + index * this.header("thingBytes"));
    return { position: values.floats(3), rotation: values.fractions(4) };
  }

  private header(field: `${"actor" | "thing"}${"Count" | "Bytes"}`): number {
    return this.data.getUint32(HEADER[field], true);
  }
}

/** Reads runs of numbers, one after another. */
class Values {
  constructor(
    private readonly data: DataView,
    private offset: number,
  ) {}

  floats(count: number): Float32Array {
    return this.read(count, 4, (at) => this.data.getFloat32(at, true));
  }

  fractions(count: number): Float32Array {
    return this.read(count, 2, (at) => this.data.getInt16(at, true) / I16_UNIT);
  }

  private read(count: number, bytes: number, valueAt: (offset: number) => number): Float32Array {
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++, this.offset += bytes) values[i] = valueAt(this.offset);
    return values;
  }
}
