import { create, formatLevel, setText } from "./dom";
import { Grip } from "./grip";

const STEP = 0.02;

export interface Range {
  min: number;
  max: number;
}

/** A labelled slider. Its bar and number show the live value, and so does its handle when left alone. */
export class Fader {
  readonly element = create("label", { className: "fader" });
  private readonly input: HTMLInputElement;
  private readonly readout = create("span", { className: "readout", ariaHidden: "true" });
  private readonly grip: Grip;

  /** `name` is in snake case, as on the wire. */
  constructor(
    name: string,
    private readonly range: Range,
    move: (value: number) => void,
  ) {
    this.input = create("input", {
      type: "range",
      min: `${range.min}`,
      max: `${range.max}`,
      step: `${STEP}`,
    });
    this.grip = new Grip(this.input);
    this.input.addEventListener("input", () => {
      this.grip.use();
      move(this.input.valueAsNumber);
    });
    const label = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
    this.element.append(create("span", { textContent: label }), this.input, this.readout);
    this.show(0);
  }

  show(value: number): void {
    if (!this.grip.held) this.input.valueAsNumber = value;
    setText(this.readout, formatLevel(value));
    const { min, max } = this.range;
    const percent = (level: number) => `${(100 * (level - min)) / (max - min)}%`;
    this.input.style.setProperty("--from", percent(Math.min(0, value)));
    this.input.style.setProperty("--to", percent(Math.max(0, value)));
  }

  /** Lets the handle follow the live value at once. */
  release(): void {
    this.grip.release();
  }
}
