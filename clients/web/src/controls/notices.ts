import { byId, setText } from "./dom";

const WARNING_MS = 8000;
let warningTimer: number | undefined;

/** Says how things stand, until told otherwise. An empty message hides the notice. */
export function showStatus(message: string): void {
  setText(byId("status", HTMLElement), message);
}

/** Says for a few seconds that something went wrong. */
export function warn(message: string): void {
  const warning = byId("warning", HTMLElement);
  setText(warning, message);
  clearTimeout(warningTimer);
  warningTimer = setTimeout(() => setText(warning, ""), WARNING_MS);
}
