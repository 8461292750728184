import { Vector2 } from "three";

/** A pointer that moves further than this between press and release was turning the camera. */
const CLICK_SLOP_PIXELS = 6;

/** Hears clicks and taps. The second of a double click would only undo what the first began. */
export function onClicked(canvas: HTMLCanvasElement, hear: (event: MouseEvent) => void): void {
  const pressedAt = new Vector2();
  canvas.addEventListener("pointerdown", (event) => pressedAt.set(event.clientX, event.clientY));
  canvas.addEventListener("click", (event) => {
    const movedPixels = pressedAt.distanceTo(new Vector2(event.clientX, event.clientY));
    if (movedPixels <= CLICK_SLOP_PIXELS && event.detail < 2) hear(event);
  });
}

export function clipPointOf({ offsetX, offsetY }: MouseEvent, canvas: HTMLCanvasElement): Vector2 {
  return new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
}
