import type { ActorState, Direction } from "../net/wire";
import { byId, formatLevel, setText } from "./dom";
import { Fader } from "./fader";
import { Pad } from "./pad";

const MAIN_EMOTIONS = ["joy", "distress", "anger", "fear", "pride", "shame", "surprise", "disgust"];

/** The mood and emotion controls. */
export class Feelings {
  private readonly hold = byId("hold", HTMLInputElement);
  private readonly padReadout = byId("pad-readout", HTMLElement);
  private readonly pad: Pad;
  private readonly dominance: Fader;
  /** In frame order. */
  private emotions = new Map<string, Fader>();

  constructor(private readonly direct: (direction: Direction) => void) {
    this.pad = new Pad(byId("pad", HTMLElement), (point) =>
      direct({ cue: "mood", ...point, hold: this.hold.checked }),
    );
    this.dominance = new Fader("dominance", { min: -1, max: 1 }, (dominance) =>
      direct({ cue: "mood", dominance, hold: this.hold.checked }),
    );
    byId("mood", HTMLElement).append(this.dominance.element);
    byId("calm", HTMLButtonElement).addEventListener("click", () => {
      direct({ cue: "calm" });
      this.release();
    });
  }

  setEmotions(names: string[]): void {
    this.emotions = new Map(names.map((name) => [name, this.emotionFader(name)]));
    const elements = (chosen: string[]) => chosen.flatMap((name) => this.emotions.get(name)?.element ?? []);
    const others = names.filter((name) => !MAIN_EMOTIONS.includes(name)).sort();
    byId("main-emotions", HTMLElement).replaceChildren(...elements(MAIN_EMOTIONS));
    byId("other-emotions", HTMLElement).replaceChildren(...elements(others));
  }

  show({ mood, emotions }: ActorState): void {
    this.pad.show(mood);
    setText(this.padReadout, `Pleasure ${formatLevel(mood.pleasure)} · Arousal ${formatLevel(mood.arousal)}`);
    this.dominance.show(mood.dominance);
    for (const [index, fader] of [...this.emotions.values()].entries()) fader.show(emotions[index] ?? 0);
  }

  /** Lets every handle follow the live values at once. */
  release(): void {
    for (const control of [this.pad, this.dominance, ...this.emotions.values()]) control.release();
  }

  private emotionFader(emotion: string): Fader {
    return new Fader(emotion, { min: 0, max: 1 }, (intensity) =>
      this.direct({ cue: "feel", emotion, intensity, hold: this.hold.checked }),
    );
  }
}
