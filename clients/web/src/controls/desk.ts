import type { Vector3Tuple } from "three";
import type { Picked } from "../live/picking";
import type { Actor, Cue, Direction, Frame, Hello } from "../net/wire";
import { Chips } from "./chips";
import { byId, setText } from "./dom";
import { errandTo } from "./errands";
import { Feelings } from "./feelings";
import { Gains } from "./gains";
import { Gaze } from "./gaze";
import { warn } from "./notices";
import { Prompt } from "./prompt";

/** Knows which actor is selected, and addresses the controls' cues to it. */
export class Desk {
  actorId: string | undefined;
  closeUp = false;
  private cast: Actor[] = [];
  private readonly chips = new Chips((id) => this.select(id));
  private readonly feelings: Feelings;
  private readonly gaze: Gaze;
  private readonly gains: Gains;
  private readonly prompt: Prompt;

  constructor(
    private readonly send: (cue: Cue) => void,
    cameraPosition: () => Vector3Tuple,
    hush: () => void,
  ) {
    const direct = (direction: Direction) => this.direct(direction);
    this.feelings = new Feelings(direct);
    this.gaze = new Gaze(direct, cameraPosition);
    this.gains = new Gains(direct, warn);
    this.prompt = new Prompt(direct, hush);
    const closeUpButton = byId("close-up", HTMLButtonElement);
    closeUpButton.onclick = () => {
      this.closeUp = !this.closeUp;
      closeUpButton.ariaPressed = `${this.closeUp}`;
    };
  }

  get actorIds(): string[] {
    return this.cast.map(({ id }) => id);
  }

  reset(hello: Hello): void {
    this.feelings.setEmotions(hello.emotions);
    this.gains.setLayers(hello.layers);
  }

  setCast(cast: Actor[]): void {
    this.cast = cast;
    this.chips.setCast(cast);
    this.setEnabled(cast.length > 0);
    this.select(this.actorId);
  }

  /** Falls back on the first actor when the one asked for has left. */
  select(actorId: string | undefined): void {
    const actor = this.cast.find(({ id }) => id === actorId) ?? this.cast[0];
    this.actorId = actor?.id;
    setText(byId("actor-name", HTMLElement), actor?.name ?? "No actor");
    this.prompt.setActor(actor?.name);
    this.chips.showSelected(this.actorId);
    this.feelings.release();
    this.gaze.setOthers(this.cast.filter((other) => other !== actor));
    this.gains.setActor(this.actorId);
  }

  /** A click on an actor selects it, and a double click on anything else sends the selected one there. */
  click(picked: Picked, doubled: boolean): void {
    const errand = errandTo(picked);
    if (doubled && errand) this.direct(errand);
    else if (!doubled && "actorId" in picked) this.select(picked.actorId);
  }

  nameOf(actorId: string): string {
    return this.cast.find(({ id }) => id === actorId)?.name ?? actorId;
  }

  setEnabled(enabled: boolean): void {
    byId("hint", HTMLElement).hidden = !enabled;
    byId("desk", HTMLElement).inert = !enabled;
  }

  show(frame: Frame): void {
    const state = frame.actor(this.cast.findIndex(({ id }) => id === this.actorId));
    if (state) this.feelings.show(state);
  }

  private direct(direction: Direction): void {
    if (this.actorId !== undefined) this.send({ ...direction, actor: this.actorId });
  }
}
