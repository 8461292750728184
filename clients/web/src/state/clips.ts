// A user's own animation clips, for the selected actor to play.
import { signal } from "@preact/signals";
import type { ListedClip } from "../net/api";
import { tell, warn } from "./notices";
import { clips, detail } from "./server";
import { selectedId, send } from "./stage";
import { upload } from "./uploads";

/** A loop starts again with each change, so it waits for a dial to come to rest. */
const SETTLED_MS = 250;

type Source = { name: string } | { file: string };

export const manner = signal({ loop: false, mirror: false, mood: 1 });
let looping: { actor: string; source: Source } | undefined;
let timer: number | undefined;

export function playClip(source: Source, actor = selectedId.value): void {
  if (actor === undefined) return;
  const { loop, mirror, mood } = manner.value;
  // What is left out is as the library has it.
  send({ cue: "clip", actor, ...source, loop, ...(mirror && { mirror }), ...(mood < 1 && { mood }) });
  looping = loop ? { actor, source } : undefined;
}

export function changeManner(change: Partial<typeof manner.value>): void {
  manner.value = { ...manner.value, ...change };
  clearTimeout(timer);
  timer = setTimeout(() => {
    const isPlaying = looping?.actor === selectedId.value && detail.value?.actions.includes("clip");
    if (looping && isPlaying) playClip(looping.source);
  }, SETTLED_MS);
}

/** Plays the first that is in the file, and gives a sentence on what came of it. Throws if it is refused. */
export async function addClips(file: File): Promise<string> {
  const actor = selectedId.value;
  const answer = await upload<{ clips: ListedClip[] }>("/api/clips", file);
  clips.refresh();
  const [first, ...others] = answer.clips;
  if (first) playClip({ file: first.id }, actor);
  const added = others.length ? `The ${answer.clips.length} clips of ${file.name} are` : `${file.name} is`;
  return `${added} under Clips, in Act.${actor === undefined ? " Add an actor to see it." : ""}`;
}

export async function tryClips(file: File): Promise<void> {
  await addClips(file).then((text) => tell({ text }), warn);
}
