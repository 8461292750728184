import type { Actor } from "../net/wire";
import { byId, create } from "./dom";

/** One button for each actor, of which the selected one is pressed. */
export class Chips {
  private buttons = new Map<string, HTMLButtonElement>();

  constructor(private readonly pick: (actorId: string) => void) {}

  setCast(actors: Actor[]): void {
    const chip = ({ id, name }: Actor) =>
      create("button", { textContent: name, onclick: () => this.pick(id) });
    this.buttons = new Map(actors.map((actor) => [actor.id, chip(actor)]));
    byId("chips", HTMLElement).replaceChildren(...this.buttons.values());
  }

  showSelected(actorId: string | undefined): void {
    for (const [id, button] of this.buttons) button.ariaPressed = `${id === actorId}`;
  }
}
