// The messages of docs/wire.md, as far as this page uses them.
import type { Vector3Tuple } from "three";
import type { Channels, Pose } from "../pose";

export const WIRE_VERSION = 1;

export interface Actor {
  id: string;
  name: string;
  avatar: string;
}

export interface Hello extends Channels {
  event: "hello";
  wire: number;
  mood: string[];
  emotions: string[];
  layers: string[];
  actors: Actor[];
}

export type StageEvent = Hello | { event: "cast"; actors: Actor[] } | { event: "cue.failed"; error: string };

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
  | { cue: "calm" | "stop" };

export type Cue = Direction & { actor: string };

export interface ActorState extends Pose {
  mood: Mood;
  /** Intensities in the order of the hello's `emotions`. */
  emotions: Float32Array;
}

const HEADER = { tick: 8, actorCount: 32, actorBytes: 36, bytes: 40 };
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

  /** The actor at this place in the cast, if there is one. */
  actor(index: number): ActorState | undefined {
    const { data, hello } = this;
    if (index < 0 || index >= data.getUint32(HEADER.actorCount, true)) return undefined;
    let offset = HEADER.bytes + index * data.getUint32(HEADER.actorBytes, true);
    const read = (count: number, bytes: number, valueAt: (offset: number) => number) => {
      const values = new Float32Array(count);
      for (let i = 0; i < count; i++, offset += bytes) values[i] = valueAt(offset);
      return values;
    };
    const fractions = (count: number) => read(count, 2, (at) => data.getInt16(at, true) / I16_UNIT);

    const hips = read(3, 4, (at) => data.getFloat32(at, true));
    const rotations = fractions(4 * hello.bones.length);
    const face = fractions(hello.face.length);
    const [pleasure = 0, arousal = 0, dominance = 0] = fractions(hello.mood.length);
    const emotions = fractions(hello.emotions.length);
    return { hips, rotations, face, mood: { pleasure, arousal, dominance }, emotions };
  }
}
