// Who is on stage, who is selected, and how cues reach them.
import { computed, signal } from "@preact/signals";
import { Connection } from "../net/connection";
import { throttleCues } from "../net/throttle";
import type { Cue, Frame } from "../net/wire";
import { warn } from "./notices";

const READOUTS_PER_SECOND = 20;

export const connection = new Connection();
export const actors = computed(() => connection.cast.value.actors);
export const things = computed(() => connection.cast.value.things);
/** They outlast the connection, so that the controls stay where they are. */
export const channels = signal({
  emotions: [] as string[],
  layers: [] as string[],
  conditions: [] as string[],
});

/** The newest frame, at a pace that suits readouts. */
export const readout = signal<Frame>();

export const wantedActor = signal<string>();
/** The first actor stands in while the wanted one is not on stage. */
export const selected = computed(
  () => actors.value.find(({ id }) => id === wantedActor.value) ?? actors.value[0],
);
export const selectedId = computed(() => selected.value?.id);

/** The last cue that this page gave, by name. */
export const lastCue = signal("");

export const send = throttleCues((cue) => {
  connection.send(cue);
  lastCue.value = cue.cue;
});

/** Addresses a cue to the selected actor. */
export function direct(cue: Cue): void {
  if (selectedId.value !== undefined) send({ ...cue, actor: selectedId.value });
}

/** The names of those who have been heard from off stage, by id. */
const voicesOff = signal(new Map<string, string>());

export function nameOf(actorId: string): string {
  const known = actors.value.find(({ id }) => id === actorId)?.name ?? voicesOff.value.get(actorId);
  return known ?? actorId.replaceAll("_", " ").replace(/\b[a-z]/g, (first) => first.toUpperCase());
}

connection.listen({
  event(event) {
    if (event.event === "hello") channels.value = event;
    else if (event.event === "speech.started" && event.name) {
      voicesOff.value = new Map(voicesOff.value).set(event.actor, event.name);
    }
    // An action that gives way to another is the normal way to change one's mind.
    else if ("error" in event && event.reason !== "interrupted") warn(event.error);
  },
});

setInterval(() => {
  readout.value = connection.frame ?? readout.value;
}, 1000 / READOUTS_PER_SECOND);
