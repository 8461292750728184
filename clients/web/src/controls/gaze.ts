import type { Vector3Tuple } from "three";
import type { Actor, Direction } from "../net/wire";
import { byId, create } from "./dom";

/** The buttons that say what to look at. */
export class Gaze {
  constructor(
    private readonly direct: (direction: Direction) => void,
    cameraPosition: () => Vector3Tuple,
  ) {
    byId("look-camera", HTMLButtonElement).onclick = () => direct({ cue: "look", target: cameraPosition() });
    byId("look-nothing", HTMLButtonElement).onclick = () => direct({ cue: "look" });
  }

  setOthers(others: Actor[]): void {
    const buttons = others.map(({ id, name }) =>
      create("button", { textContent: name, onclick: () => this.direct({ cue: "look", target: id }) }),
    );
    byId("look-others", HTMLElement).replaceChildren(...buttons);
  }
}
