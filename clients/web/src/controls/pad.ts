import { MathUtils } from "three";
import { formatLevel } from "./dom";
import { Grip } from "./grip";

const KEY_STEP = 0.1;
const ARROWS: Record<string, Point> = {
  ArrowLeft: { pleasure: -KEY_STEP, arousal: 0 },
  ArrowRight: { pleasure: KEY_STEP, arousal: 0 },
  ArrowDown: { pleasure: 0, arousal: -KEY_STEP },
  ArrowUp: { pleasure: 0, arousal: KEY_STEP },
};

interface Point {
  pleasure: number;
  arousal: number;
}

/** Pleasure across and arousal up. The dot is the live mood, and the ring is the user's handle. */
export class Pad {
  private handle: Point = { pleasure: 0, arousal: 0 };
  private readonly grip: Grip;

  constructor(
    private readonly element: HTMLElement,
    private readonly move: (point: Point) => void,
  ) {
    this.grip = new Grip(element);
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      this.dragTo(event);
    });
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId)) this.dragTo(event);
    });
    element.addEventListener("keydown", (event) => {
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      this.moveHandle(this.handle.pleasure + step.pleasure, this.handle.arousal + step.arousal);
    });
  }

  show(live: Point): void {
    if (!this.grip.held) this.handle = live;
    this.place("live", live);
    this.place("handle", this.handle);
    this.element.ariaValueNow = formatLevel(live.pleasure);
    this.element.ariaValueText = `Pleasure ${formatLevel(live.pleasure)}, arousal ${formatLevel(live.arousal)}`;
  }

  /** Lets the handle follow the live value at once. */
  release(): void {
    this.grip.release();
  }

  private dragTo({ clientX, clientY }: PointerEvent): void {
    const { left, right, top, bottom } = this.element.getBoundingClientRect();
    this.moveHandle(
      MathUtils.mapLinear(clientX, left, right, -1, 1),
      MathUtils.mapLinear(clientY, bottom, top, -1, 1),
    );
  }

  private moveHandle(pleasure: number, arousal: number): void {
    this.handle = { pleasure: MathUtils.clamp(pleasure, -1, 1), arousal: MathUtils.clamp(arousal, -1, 1) };
    this.grip.use();
    this.place("handle", this.handle);
    this.move(this.handle);
  }

  private place(mark: "live" | "handle", { pleasure, arousal }: Point): void {
    this.element.style.setProperty(`--${mark}-x`, `${pleasure}`);
    this.element.style.setProperty(`--${mark}-y`, `${arousal}`);
  }
}
