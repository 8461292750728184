import { signal } from "@preact/signals";
import { remembered } from "../state/remembered";
import { Lead, pageS } from "./clock";

const CLOCK_READINGS = 30;
/** The context's clock stands still while it is suspended. */
const CLOCK_JUMP_S = 0.1;

/** The page's sound output. Most browsers allow sound only after a click or a key. */
class Speakers {
  readonly context = new AudioContext();
  private readonly contextOverPage = new Lead(CLOCK_READINGS);
  private readonly running = signal(this.context.state === "running");
  private readonly muted = remembered("muted");

  constructor() {
    this.context.onstatechange = () => {
      this.running.value = this.context.state === "running";
    };
    // Any use of the page will do.
    for (const type of ["click", "keydown"]) addEventListener(type, () => void this.context.resume());
  }

  /** Where to play, if anything would be heard. */
  get output(): AudioNode | undefined {
    return this.state === "on" ? this.context.destination : undefined;
  }

  get state(): "off" | "on" | "muted" {
    if (this.muted.value === "1") return "muted";
    return this.running.value ? "on" : "off";
  }

  toggle(): void {
    this.muted.value = this.state === "on" ? "1" : "0";
  }

  /** The context's time of what reaches the ear now. Call it often, as the context's clock moves in steps. */
  heardS(): number {
    const { currentTime, baseLatency, outputLatency = 0 } = this.context;
    this.contextOverPage.read(currentTime - pageS(), CLOCK_JUMP_S);
    return pageS() + this.contextOverPage.seconds - baseLatency - outputLatency;
  }
}

export const speakers = new Speakers();
