// Notes, verdicts and retakes, and two takes to compare.
import { computed, signal } from "@preact/signals";
import type { Verdict } from "../net/script";
import { post, request } from "../net/server";
import { Errand } from "./jobs";
import { tell, warn } from "./notices";
import { openTake, playFromTime } from "./review";
import { current, notes, type Passage, passages, picked, scriptName } from "./script";
import { reviewed, takes } from "./server";

/** A speech is shown from this long before its first word, for the breath and the look. */
const RUN_UP_S = 1;

export type Side = "A" | "B";

export const retaking = new Errand();
/** Those of this script, the newest first. */
export const scriptTakes = computed(() =>
  (takes.value ?? []).filter(({ script }) => script === scriptName.value).map(({ take }) => take),
);
const chosen = signal<Partial<Record<Side, string>>>({});
/** Until others are chosen, the newest two. */
export const compared = computed(() => {
  const names = scriptTakes.value;
  const kept = (side: Side) => names.find((name) => name === chosen.value[side]);
  return { A: kept("A") ?? names[1] ?? names[0], B: kept("B") ?? names[0] };
});

export function choose(side: Side, take: string): void {
  chosen.value = { ...compared.value, [side]: take };
}

/** Throws what the server says of a note that it does not understand. */
export async function giveNote(number: number, text: string): Promise<void> {
  await post("/api/script/notes", { number, text });
  notes.refresh();
}

export async function removeNote(id: string): Promise<void> {
  await request(`/api/script/notes/${encodeURIComponent(id)}`, { method: "DELETE" }).catch(warn);
  notes.refresh();
}

/** Of the gestures in that speech, as it was last seen here. */
export async function judge(number: number, verdict: "like" | "dislike"): Promise<void> {
  const body = { number, verdict, take: reviewed.value?.name };
  const answer = await post<{ verdicts: Verdict[] }>("/api/script/verdicts", body).catch(warn);
  const gestures = answer?.verdicts.map(({ gesture }) => gesture.replaceAll("_", " ")).join(", ");
  if (answer) tell({ text: `${verdict === "like" ? "More" : "Less"} of this in such lines: ${gestures}.` });
}

/** The new take becomes B, and plays from that speech. The one that it came from becomes A. */
export async function retake(passage: Passage, lock: string[]): Promise<void> {
  const before = reviewed.value?.name ?? scriptTakes.value[0];
  const job = await retaking.run("/api/script/retake", { number: passage.number, lock, take: before });
  if (!job?.take) return;
  takes.refresh();
  chosen.value = { A: before, B: job.take };
  await watch(job.take, passage);
  if (job.notes?.length) tell({ text: job.notes.join(" ") });
}

const inQuestion = computed(() => passages.value.find(({ line }) => line === picked.value) ?? current.value);

/** Plays a take from a passage, and picks that, so that the next take starts there too. */
export async function watch(name: string, passage = inQuestion.value): Promise<void> {
  picked.value = passage?.line;
  if (name !== reviewed.value?.name) await openTake(name, false);
  if (name !== reviewed.value?.name) return;
  const { line = 0, number } = passage ?? {};
  const beat = reviewed.value.script?.beats.find((beat) =>
    number ? beat.number === number : beat.line >= line,
  );
  if (beat) playFromTime(Math.max(0, beat.start - (number ? RUN_UP_S : 0)));
  else warn(`${name} does not have that line.`);
}
