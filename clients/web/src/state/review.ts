// Replaying a take: this page's own, or the one that `offbook play` shows to everyone.
import { computed, effect, signal } from "@preact/signals";
import { MathUtils } from "three";
import { type Take, takePath } from "../net/api";
import { get } from "../net/server";
import { Snatches } from "../sound/snatches";
import { tab } from "./layout";
import { dismiss, tell, warn } from "./notices";
import { control, isLive, reviewed, status } from "./server";
import { connection, readout, send } from "./stage";

const AT_FIRST = { paused: true, speed: 1, loop: false };
/** Nobody else can cue a private replay, so the page knows how it stands. */
const ownTransport = signal(AT_FIRST);
let snatches: Snatches | undefined;
let startS: number | undefined;

/** Of whatever is in the picture, which may be the live stage. */
export const transport = computed(() => {
  if (reviewed.value) return ownTransport.value;
  const { paused = false, speed = 1, replay } = status.value ?? {};
  return { paused, speed, loop: replay?.loop ?? false };
});

const playedByServer = signal<Take>();
export const shownTake = computed(() => reviewed.value ?? playedByServer.value);

export async function openTake(name: string, showExports = true): Promise<void> {
  const take = await get<Take>(takePath(name)).catch(warn);
  if (!take) return;
  dismiss();
  connection.open(name);
  snatches = new Snatches(name);
  ownTransport.value = AT_FIRST;
  readout.value = undefined;
  reviewed.value = take;
  if (showExports) tab.value = "Takes";
}

export function backToLive(): void {
  connection.open();
  reviewed.value = undefined;
}

export function setPaused(paused: boolean): void {
  cueTransport({ cue: paused ? "pause" : "resume" }, { paused });
}

export function setSpeed(speed: number): void {
  cueTransport({ cue: "speed", value: speed }, { speed });
}

export function setLoop(loop: boolean): void {
  cueTransport({ cue: "loop", on: loop }, { loop });
}

/** Holds the take at that moment, and plays a snatch of its sound. */
export function scrubTo(seconds: number): void {
  if (!shownTake.value) return;
  const to = MathUtils.clamp(seconds, 0, shownTake.value.seconds);
  if (!transport.value.paused) setPaused(true);
  send({ cue: "seek", to });
  if (reviewed.value) snatches?.play(to).catch(warn);
}

/** A take that has only just been opened starts once it is connected. */
export function playFromTime(seconds: number): void {
  startS = seconds;
  if (connection.hello.value) start();
}

function start(): void {
  if (startS === undefined) return;
  connection.send([{ cue: "seek", to: startS }, { cue: "resume" }]);
  ownTransport.value = { ...ownTransport.value, paused: false };
  startS = undefined;
}

function cueTransport(
  cue: { cue: string; value?: number; on?: boolean },
  change: Partial<typeof AT_FIRST>,
): void {
  if (!reviewed.value) return void control(cue);
  send(cue);
  ownTransport.value = { ...ownTransport.value, ...change };
}

effect(() => {
  const { replay, rate = 0 } = status.value ?? {};
  if (replay?.take === playedByServer.peek()?.name) return;
  playedByServer.value = replay && { name: replay.take, seconds: replay.seconds, rate, actors: [] };
});

connection.listen({
  event(event) {
    if (event.event === "hello") start();
    else if (event.event === "replay.ended" || event.event === "replay.failed") {
      ownTransport.value = { ...ownTransport.value, paused: true };
    } else if (event.event === "recording.stopped" && isLive.value) {
      tell({
        text: `Saved ${event.take}.`,
        action: { label: "Review", run: () => void openTake(event.take) },
      });
    }
  },
  closed(lost) {
    startS = undefined;
    if (!lost || !reviewed.value) return;
    warn(`The replay of ${reviewed.value.name} was cut off. Open it again from Takes.`);
    reviewed.value = undefined;
  },
});
