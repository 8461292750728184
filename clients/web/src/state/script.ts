// The screenplay that the server has loaded, and the place in it of whatever is in the picture.
import { computed, signal } from "@preact/signals";
import type { Note, Remark, Script, ScriptLine } from "../net/script";
import { tell } from "./notices";
import { polled } from "./polled";
import { control, reviewed, status } from "./server";
import { connection, readout } from "./stage";

/** The file is also edited by hand, and from other desks. */
const NOTES_EVERY_MS = 3000;
const SPEECH_ID = /^script\.(\d+)$/;

/** A heading, a line of action, or a whole speech. */
export interface Passage extends Pick<ScriptLine, "line" | "number" | "speaker"> {
  lines: ScriptLine[];
  remarks: Remark[];
}

export const scriptName = computed(() => status.value?.script?.name);
export const scriptState = computed(() => status.value?.script?.state);
export const script = polled<Script>(() => (scriptName.value ? "/api/script" : undefined));
export const notes = polled<{ notes: Note[] }>(
  () => (scriptName.value ? "/api/script/notes" : undefined),
  NOTES_EVERY_MS,
);

export const passages = computed(() => {
  const found: Passage[] = [];
  for (const written of script.value?.lines ?? []) {
    const [last, { line, number, speaker }] = [found.at(-1), written];
    const goesOn = last && (number === undefined ? last.line === line : last.number === number);
    if (goesOn) last.lines.push(written);
    else found.push({ line, number, speaker, lines: [written], remarks: [] });
  }
  for (const remark of script.value?.not_understood ?? []) {
    (found.findLast(({ line }) => line <= remark.line) ?? found[0])?.remarks.push(remark);
  }
  return found;
});

/** The first line of the passage that has its controls open. */
export const picked = signal<number>();

type Place = { line?: number; number?: number };
/** The status gives the beat that is being prepared, which is ahead of what is heard. So events lead. */
const livePlace = signal<Place>();
const startingLine = computed(() => status.value?.script?.line);

const place = computed((): Place | undefined => {
  const take = reviewed.value;
  if (!take) return livePlace.value ?? { line: startingLine.value };
  const timeS = readout.value?.timeS ?? 0;
  return take.script?.name === scriptName.value
    ? take.script?.beats.findLast(({ start }) => start <= timeS)
    : undefined;
});

export const current = computed(() => {
  const { line = 0, number } = place.value ?? {};
  return passages.value.findLast((passage) => (number ? passage.number === number : passage.line <= line));
});

export async function playFrom({ line, number }: Passage): Promise<void> {
  await control({ cue: "jump", ...(number ? { number } : { line }) });
  await control({ cue: "go" });
}

connection.listen({
  event(event) {
    if (reviewed.value) return;
    if (event.event === "speech.started") {
      const number = Number(SPEECH_ID.exec(`${event.id}`)?.[1]);
      if (number) livePlace.value = { number };
    } else if (event.event === "script.scene" || event.event === "script.move") {
      livePlace.value = { line: event.line };
    } else if (event.event === "script.reloaded") {
      // Lines have moved, so what was lit or picked by its number may now be another.
      livePlace.value = picked.value = undefined;
      script.refresh();
      notes.refresh();
      tell({ text: "Your edits to the script are loaded." });
    }
  },
  closed: () => (livePlace.value = undefined),
});
