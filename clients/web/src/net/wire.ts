// The messages of docs/wire.md, as far as this page uses them.
import type { Bones, Channels, Pose } from "../pose";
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
  rate: number;
  mood: string[];
  emotions: string[];
  layers: string[];
  conditions: string[];
}

/** Its times are on the stage clock. */
export interface Word {
  text: string;
  start: number;
  end: number;
}

export interface Clip {
  event: "audio.clip";
  clip: number;
  utterance: string;
  actor: string;
  start: number;
  seconds: number;
  words: Word[];
}

/** Some of a clip's samples. */
export interface Piece {
  clip: number;
  firstSample: number;
  sampleRate: number;
  startS: number;
  pcm: Int16Array;
}

type SoundEvent = Clip | { event: "audio.silenced"; time: number; utterance: string };
export type SoundNews = SoundEvent | Piece;

export type StageEvent =
  | Hello
  | ({ event: "cast" } & Cast)
  | {
      event: "cue.failed" | "recording.failed" | "recording.held" | "replay.failed" | "reload.failed";
      error: string;
      reason?: string;
    }
  | { event: "speech.started" | "speech.finished"; id: string | number; actor: string; name?: string }
  | { event: "script.scene" | "script.move"; line: number }
  | { event: "recording.stopped"; take: string }
  | { event: "recording.started" | "replay.ended" | "library.reloaded" | "script.reloaded" }
  | SoundEvent;

export interface Mood {
  pleasure: number;
  arousal: number;
  dominance: number;
}

/** Any of docs/cues.md. The server checks the fields, and says in words what is wrong. */
export interface Cue {
  cue: string;
  [field: string]: unknown;
}

export interface ActorState extends Pose {
  mood: Mood;
  /** Intensities in the order of the hello's `emotions`. */
  emotions: Float32Array;
}

const CUT_FLAG = 1;
const HEADER = {
  flags: 3,
  tick: 8,
  time: 16,
  wallClock: 24,
  actorCount: 32,
  actorBytes: 36,
  thingCount: 40,
  thingBytes: 44,
  bytes: 48,
};
const PIECE_HEADER = { clip: 4, firstSample: 8, sampleRate: 12, start: 16, bytes: 24 };
const PIECE_MAGIC = 0x4f41; // "OA"
const HIPS_BYTES = 12;
const I16_UNIT = 32767;

/** Nothing, if the message is a frame. */
export function readPiece(buffer: ArrayBuffer): Piece | undefined {
  const data = new DataView(buffer);
  if (data.getUint16(0) !== PIECE_MAGIC) return undefined;
  return {
    clip: data.getUint32(PIECE_HEADER.clip, true),
    firstSample: data.getUint32(PIECE_HEADER.firstSample, true),
    sampleRate: data.getUint32(PIECE_HEADER.sampleRate, true),
    startS: data.getFloat64(PIECE_HEADER.start, true),
    pcm: new Int16Array(buffer, PIECE_HEADER.bytes),
  };
}

/** A binary frame. Actors are decoded on demand, because a slow page draws few of the frames it gets. */
export class Frame {
  private readonly data: DataView;

  constructor(
    buffer: ArrayBuffer,
    private readonly hello: Hello,
  ) {
    this.data = new DataView(buffer);
  }

  /** Whether the performance jumps here. */
  get isCut(): boolean {
    return (this.data.getUint8(HEADER.flags) & CUT_FLAG) !== 0;
  }

  get tick(): number {
    return Number(this.data.getBigUint64(HEADER.tick, true));
  }

  get timeS(): number {
    return this.data.getFloat64(HEADER.time, true);
  }

  get wallClockS(): number {
    return this.data.getFloat64(HEADER.wallClock, true);
  }

  /** The actor at this index in the cast, if there is one. */
  actor(index: number): ActorState | undefined {
    const { hello } = this;
    if (index < 0 || index >= this.header("actorCount")) return undefined;
    const values = new Values(this.data, this.start(index));
    const hips = values.floats(3);
    const rotations = values.fractions(4 * hello.bones.length);
    const face = values.fractions(hello.face.length);
    const [pleasure = 0, arousal = 0, dominance = 0] = values.fractions(hello.mood.length);
    return { hips, rotations, face, mood: { pleasure, arousal, dominance }, emotions: this.emotions(index) };
  }

  /** Far quicker than `actor`, since nothing is copied. */
  bones(index: number): Bones | undefined {
    if (index >= this.header("actorCount")) return undefined;
    const hips = new Float32Array(this.data.buffer, this.start(index), 3);
    const rotations = new Int16Array(
      hips.buffer,
      hips.byteOffset + hips.byteLength,
      4 * this.hello.bones.length,
    );
    return { hips, rotations };
  }

  /** Likewise, for an actor who is in the frame. */
  emotions(index: number): Float32Array {
    const { bones, face, mood, emotions } = this.hello;
    const before = HIPS_BYTES + 2 * (4 * bones.length + face.length + mood.length);
    return new Values(this.data, this.start(index) + before).fractions(emotions.length);
  }

  /** The place of the thing at this index in the cast, if there is one. */
  place(index: number): Place | undefined {
    if (index < 0 || index >= this.header("thingCount")) return undefined;
    const afterActors = this.start(this.header("actorCount"));
    const values = new Values(this.data, afterActors + index * this.header("thingBytes"));
    return { position: values.floats(3), rotation: values.fractions(4) };
  }

  private start(actorIndex: number): number {
    return HEADER.bytes + actorIndex * this.header("actorBytes");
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
