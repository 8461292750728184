import type { Actor, Cue, Report } from "../net/wire";
import { byId } from "./dom";

/** For any two actors, in turn. */
const LINES = [
  "[happy] Don't look now, but I think we have an *audience*!",
  "[afraid] An audience? But nobody gave me my *lines*!",
  "[proud] We don't *need* lines. [beat] They type, and we *feel* it.",
  "[relief] Oh. [beat] [happy] Then I hope they type something *kind*.",
];

/** Plays a short exchange. Each line waits for the one before, so any other line or a hush ends it. */
export class Scene {
  private pair: string[] = [];
  private toSay: Cue[] = [];
  private awaited: Cue | undefined;
  private readonly button = byId("scene", HTMLButtonElement);

  constructor(
    private readonly send: (cue: Cue) => void,
    hushAll: () => void,
  ) {
    this.button.onclick = () => {
      const take = Date.now();
      this.toSay = LINES.map((text, turn) => {
        const [actor = "", to] = turn % 2 ? this.pair.toReversed() : this.pair;
        return { cue: "say", id: `scene ${take}.${turn}`, actor, to, text };
      });
      hushAll();
      this.next();
    };
  }

  setCast(cast: Actor[]): void {
    this.pair = cast.slice(0, 2).map(({ id }) => id);
    this.button.hidden = this.pair.length < 2;
  }

  stop(): void {
    this.awaited = undefined;
  }

  hear({ event, id }: Report): void {
    if (!this.awaited) return;
    if (id === this.awaited.id && event === "speech.finished") this.next();
    else if (id !== this.awaited.id && event === "speech.started") this.stop();
  }

  private next(): void {
    this.awaited = this.toSay.shift();
    if (this.awaited) this.send(this.awaited);
  }
}
