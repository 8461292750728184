/** Long enough for the actor to catch up, and for the next press of an arrow key. */
const LINGER_MS = 1200;

/** Knows when a control is in the user's hand, so that live values do not drag it away. */
export class Grip {
  private pressed = false;
  private usedAtMs = -Infinity;

  constructor(control: HTMLElement) {
    control.addEventListener("pointerdown", () => {
      this.pressed = true;
    });
    for (const type of ["pointerup", "pointercancel"]) {
      control.addEventListener(type, () => {
        this.pressed = false;
      });
    }
  }

  get held(): boolean {
    return this.pressed || performance.now() - this.usedAtMs < LINGER_MS;
  }

  use(): void {
    this.usedAtMs = performance.now();
  }

  release(): void {
    this.usedAtMs = -Infinity;
  }
}
