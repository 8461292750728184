// What frames do not carry, and so must be asked for.
import { computed, signal } from "@preact/signals";
import {
  type ActorDetail,
  actorPath,
  type ClipList,
  type Format,
  type Library,
  type ListedTake,
  type Output,
  type Status,
  type Take,
  type Voices,
} from "../net/api";
import { post } from "../net/server";
import type { Cue } from "../net/wire";
import { tell, warn } from "./notices";
import { polled } from "./polled";
import { connection, selectedId } from "./stage";

const EVERY_MS = { status: 500, actor: 250, outputs: 1000, takes: 5000 };

export const status = polled<Status>(() => "/api/status", EVERY_MS.status);

/** The take that this page is replaying for itself. */
export const reviewed = signal<Take>();
/** Whether the server is acting, and not `offbook play`. */
export const isActing = computed(() => !status.value?.replay);
/** Whether the picture is of the live stage. */
export const isLive = computed(() => isActing.value && !reviewed.value);
export const canDirect = computed(() => isLive.value && connection.hello.value !== undefined);

export const detail = polled<ActorDetail>(
  () => (status.value && isLive.value && selectedId.value ? actorPath(selectedId.value) : undefined),
  EVERY_MS.actor,
);
export const library = polled<Library>(() => (status.value && isActing.value ? "/api/library" : undefined));
export const clips = polled<ClipList>(() => (status.value && isActing.value ? "/api/clips" : undefined));
export const voices = polled<Voices>(() => (status.value && isActing.value ? "/api/voices" : undefined));
export const formats = polled<Format[]>(() => "/api/formats");
export const outputs = polled<Output[]>(() => "/api/outputs", EVERY_MS.outputs);
export const takes = polled<ListedTake[]>(() => "/api/takes", EVERY_MS.takes);

/** Cues the server's own stage, even while the socket is on a take. */
export async function control(cue: Cue): Promise<void> {
  await post("/api/cues", cue).catch(warn);
  status.refresh();
  if (cue.cue === "record") takes.refresh();
}

connection.listen({
  event({ event }) {
    if (event === "recording.started" || event === "recording.stopped") takes.refresh();
    if (event !== "library.reloaded") return;
    library.refresh();
    clips.refresh();
    tell({ text: "Your edits to the show's files are loaded." });
  },
});
