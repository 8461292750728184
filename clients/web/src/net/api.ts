// The answers of the HTTP routes in docs/server.md, as far as this page uses them.

export type Levels = Record<string, number>;

export interface Status {
  rate: number;
  actors: number;
  clients: number;
  late_ticks: number;
  skipped_ticks: number;
  overloaded: boolean;
  tick_ms: { median: number; worst: number };
  paused: boolean;
  speed: number;
  recording?: { on: boolean; seconds: number };
  /** Only with a screenplay. */
  script?: { name: string; state: "running" | "held" | "ended"; line: number };
  /** Only from `offbook play`. */
  replay?: { take: string; seconds: number; loop: boolean };
}

export interface ActorDetail {
  id: string;
  body: string;
  position: [x: number, y: number, z: number];
  actions: string[];
  holding: Record<string, string>;
  seat: string | null;
  gains: Levels;
  conditions: Levels;
  controllers: Levels;
  emotions: Levels;
  shown: Levels;
  autonomy: number;
  needs: Levels;
  wishes: Levels;
  goal: string | null;
  mask: { emotion: string | null; behind: string | null } | null;
}

export interface Library {
  gestures: string[];
  routines: string[];
  styles: string[];
  clips: string[];
  bodies: string[];
}

export interface ListedClip {
  name: string;
  id: string;
  seconds: number;
}

export interface ClipList {
  library: ListedClip[];
  uploaded: ListedClip[];
}

export interface Voices {
  natural: boolean;
  megabytes: number;
}

export interface Output {
  id: number;
  kind: string;
  target: string;
  packets: number;
  dropped?: number;
  problem: string | null;
}

export interface ListedTake {
  take: string;
  modified: number;
  seconds?: number;
  actors?: string[];
  script?: string;
  error?: string;
}

export interface Span {
  start: number;
  end: number;
  label: string;
}

export interface Take {
  name: string;
  seconds: number;
  rate: number;
  actors: { id: string; name: string; tracks: Record<string, Span[]> }[];
  script?: { name: string; beats: { start: number; line: number; number?: number }[] };
}

export interface Format {
  name: string;
  about: string;
  available: boolean;
}

export interface Job {
  state: "running" | "done" | "failed";
  progress: number;
  error?: string;
  download?: string;
  take?: string;
  notes?: string[];
}

export const actorPath = (id: string) => `/api/actors/${encodeURIComponent(id)}`;
export const takePath = (name: string) => `/api/takes/${encodeURIComponent(name)}`;
