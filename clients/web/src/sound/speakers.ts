import { byId, setText } from "../controls/dom";
import { remembered } from "../controls/remembered";
import { Lead, pageS } from "./clock";

const CLOCK_READINGS = 30;
/** The context's clock stands still while it is suspended. */
const CLOCK_JUMP_S = 0.1;
const LABELS = { off: "Turn sound on", on: "Mute", muted: "Unmute" };

/** The page's sound output, and its button. Most browsers allow sound only after a click or a key. */
export class Speakers {
  private readonly context = new AudioContext();
  private readonly contextOverPage = new Lead(CLOCK_READINGS);
  private readonly button = byId("sound", HTMLButtonElement);
  private readonly muted = remembered("muted");

  constructor() {
    this.button.onclick = () => this.setMuted(this.state === "on");
    this.context.onstatechange = () => this.show();
    // Any use of the page will do. The button decides for itself, and must find sound as the user saw it.
    for (const type of ["click", "keydown"]) {
      addEventListener(type, ({ target }) => {
        if (!this.button.contains(target as Node) && this.state === "off") void this.context.resume();
      });
    }
    this.show();
  }

  /** Where to play, if anything would be heard. */
  get output(): AudioNode | undefined {
    return this.state === "on" ? this.context.destination : undefined;
  }

  private get state(): keyof typeof LABELS {
    if (this.muted.value === "1") return "muted";
    return this.context.state === "running" ? "on" : "off";
  }

  private setMuted(muted: boolean): void {
    this.muted.value = muted ? "1" : "0";
    void this.context.resume();
    this.show();
  }

  /** The context's time of what reaches the ear now. Call it often, as the context's clock moves in steps. */
  heardS(): number {
    const { currentTime, baseLatency, outputLatency = 0 } = this.context;
    this.contextOverPage.read(currentTime - pageS(), CLOCK_JUMP_S);
    return pageS() + this.contextOverPage.seconds - baseLatency - outputLatency;
  }

  private show(): void {
    const label = LABELS[this.state];
    this.button.dataset.state = this.state;
    this.button.title = label;
    setText(byId("sound-label", HTMLElement), label);
  }
}
