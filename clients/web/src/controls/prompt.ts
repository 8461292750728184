import type { Direction } from "../net/wire";
import { byId } from "./dom";

/** The field for a line. With no `to`, the actor says it to whoever it is looking at. */
export class Prompt {
  private readonly field = byId("line", HTMLInputElement);

  constructor(direct: (direction: Direction) => void, hush: () => void) {
    byId("prompt", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      if (!this.field.value.trim()) return;
      direct({ cue: "say", text: this.field.value });
      // Kept, to be said again in another mood, or typed over.
      this.field.select();
    };
    byId("hush", HTMLButtonElement).onclick = hush;
  }

  setActor(name: string | undefined): void {
    this.field.placeholder = name === undefined ? "" : `A line for ${name}`;
  }
}
