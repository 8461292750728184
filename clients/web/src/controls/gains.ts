import { fetchGains } from "../net/server";
import type { Direction } from "../net/wire";
import { byId } from "./dom";
import { Fader } from "./fader";

/** The layer gain faders. They are read from the server on opening, and on a change of actor. */
export class Gains {
  private readonly disclosure = byId("layers", HTMLDetailsElement);
  private faders = new Map<string, Fader>();
  private actorId: string | undefined;

  constructor(
    private readonly direct: (direction: Direction) => void,
    private readonly warn: (message: string) => void,
  ) {
    this.disclosure.addEventListener("toggle", () => this.refresh());
  }

  setLayers(layers: string[]): void {
    this.faders = new Map(layers.map((layer) => [layer, this.layerFader(layer)]));
    byId("gains", HTMLElement).replaceChildren(...[...this.faders.values()].map(({ element }) => element));
  }

  setActor(actorId: string | undefined): void {
    this.actorId = actorId;
    void this.refresh();
  }

  private async refresh(): Promise<void> {
    const { actorId } = this;
    if (actorId === undefined || !this.disclosure.open) return;
    try {
      const gains = await fetchGains(actorId);
      if (actorId !== this.actorId) return;
      for (const [layer, fader] of this.faders) {
        fader.release();
        fader.show(gains[layer] ?? 1);
      }
    } catch (error) {
      this.warn(`Could not read the layer gains: ${(error as Error).message}`);
    }
  }

  private layerFader(layer: string): Fader {
    const fader = new Fader(layer, { min: 0, max: 2 }, (value) => {
      fader.show(value);
      this.direct({ cue: "gain", layer, value });
    });
    return fader;
  }
}
