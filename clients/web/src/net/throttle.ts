import type { Cue } from "./wire";

const CUES_PER_SECOND = 30;

/** Paces cues. One that is still waiting gives way to a newer value for the same control. */
export function throttleCues(send: (cue: Cue) => void): (cue: Cue) => void {
  const waiting = new Map<string, Cue>();
  let resting = false;

  function sendNext(): void {
    const [next] = waiting;
    resting = next !== undefined;
    if (!next) return;
    const [control, cue] = next;
    waiting.delete(control);
    send(cue);
    setTimeout(sendNext, 1000 / CUES_PER_SECOND);
  }

  return (cue) => {
    // Cues that differ only in their numbers come from the same control.
    const control = JSON.stringify(cue, (_, value) => (typeof value === "number" ? 0 : value));
    // Deleting first moves it to the back, so that cues arrive in the order they were last given.
    waiting.delete(control);
    waiting.set(control, cue);
    if (!resting) sendNext();
  };
}
