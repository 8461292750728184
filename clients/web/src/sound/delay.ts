import { signal } from "@preact/signals";
import { MathUtils } from "three";
import { pageQuery } from "../net/server";
import { remembered } from "../state/remembered";

export const DELAY_MS = { min: -200, max: 2000 };
const keptS = remembered("delay");

/** How much later than the picture the user wants the sound: from `?delay=SECONDS`, or as it was last set. */
export const delayMs = signal(limited(1000 * Number(pageQuery.get("delay") ?? keptS.value)));

export function setDelay(milliseconds: number): void {
  delayMs.value = limited(milliseconds);
  keptS.value = `${delayMs.value / 1000}`;
}

function limited(milliseconds: number): number {
  return MathUtils.clamp(Math.round(milliseconds) || 0, DELAY_MS.min, DELAY_MS.max);
}
