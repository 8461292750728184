// The recent past of actors' inner lives, on the stage clock.
import { effect, signal } from "@preact/signals";
import type { Levels } from "../net/api";
import { detail, isLive } from "./server";
import { actors, channels, connection, readout, selectedId } from "./stage";

const SPAN_S = { emotions: 60, mood: 60, needs: 300, wishes: 300 };
const SAMPLES_IN_A_SPAN = 240;
/** In a larger cast, the rest are followed only while they are selected. */
const FOLLOWED_ACTORS = 16;

export type Subject = keyof typeof SPAN_S;
export interface Sample {
  timeS: number;
  levels: Levels;
}

/** By actor id. */
const past = new Map<string, Partial<Record<Subject, Sample[]>>>();
const revision = signal(0);

export function historyOf(actorId: string, subject: Subject): Sample[] {
  void revision.value;
  return past.get(actorId)?.[subject] ?? [];
}

function note(actorId: string, subject: Subject, timeS: number, levels: Levels): void {
  const samples = past.get(actorId)?.[subject] ?? [];
  const sinceS = timeS - (samples.at(-1)?.timeS ?? -Infinity);
  if (sinceS >= 0 && sinceS < SPAN_S[subject] / SAMPLES_IN_A_SPAN) return;
  // A clock that has gone back is a new run of the server.
  const kept = sinceS < 0 ? [] : samples.filter((sample) => sample.timeS > timeS - SPAN_S[subject]);
  past.set(actorId, { ...past.get(actorId), [subject]: [...kept, { timeS, levels }] });
  revision.value = revision.peek() + 1;
}

export function keepHistory(): void {
  effect(() => {
    const frame = readout.value;
    if (!frame || frame !== connection.frame || !isLive.value) return;
    for (const id of past.keys()) if (!actors.value.some((actor) => actor.id === id)) past.delete(id);
    for (const [index, { id }] of actors.value.entries()) {
      const state = (index < FOLLOWED_ACTORS || id === selectedId.value) && frame.actor(index);
      if (!state) continue;
      const felt = channels.value.emotions.map((name, channel) => [name, state.emotions[channel]]);
      note(id, "emotions", frame.timeS, Object.fromEntries(felt.filter(([, level]) => level)));
      note(id, "mood", frame.timeS, { ...state.mood });
    }
  });
  effect(() => {
    const actor = detail.value;
    if (!actor || !connection.frame) return;
    note(actor.id, "needs", connection.frame.timeS, actor.needs);
    note(actor.id, "wishes", connection.frame.timeS, actor.wishes);
  });
}
