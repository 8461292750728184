import { byId } from "./dom";
import { remembered } from "./remembered";

/** How much later than the picture the user wants the sound: from `?delay=SECONDS`, or as it was last set. */
export class DelayField {
  seconds = 0;
  private readonly input = byId("delay", HTMLInputElement);

  constructor() {
    const kept = remembered("delay");
    this.set(Number(new URLSearchParams(location.search).get("delay") ?? kept.value));
    this.input.onchange = () => {
      this.set(this.input.valueAsNumber / 1000);
      kept.value = `${this.seconds}`;
    };
  }

  private set(seconds: number): void {
    const { min, max } = this.input;
    const milliseconds = Math.min(Math.max(Math.round(1000 * seconds) || 0, Number(min)), Number(max));
    this.input.valueAsNumber = milliseconds;
    this.seconds = milliseconds / 1000;
  }
}
