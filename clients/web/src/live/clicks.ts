import { Vector2 } from "three";

/** A pointer that moves further than this between press and release was turning the camera. */
const CLICK_SLOP_PIXELS = 6;
const DOUBLE_TAP = { withinMs: 400, withinPixels: 24 };

/**
 * Hears clicks and taps, in clip space. The second of a pair is `doubled`.
 * Pairs are found here because some touch browsers send no `dblclick`.
 */
export function onClicked(
  canvas: HTMLCanvasElement,
  hear: (clipPoint: Vector2, doubled: boolean) => void,
): void {
  const pressedAt = new Vector2();
  let first: { at: Vector2; timeMs: number } | undefined;
  canvas.addEventListener("pointerdown", (event) => pressedAt.set(event.offsetX, event.offsetY));
  canvas.addEventListener("click", ({ offsetX, offsetY, timeStamp, detail }) => {
    const at = new Vector2(offsetX, offsetY);
    if (pressedAt.distanceTo(at) > CLICK_SLOP_PIXELS) return;
    const tappedTwice =
      first !== undefined &&
      timeStamp - first.timeMs < DOUBLE_TAP.withinMs &&
      first.at.distanceTo(at) < DOUBLE_TAP.withinPixels;
    const doubled = tappedTwice || detail === 2;
    first = doubled ? undefined : { at, timeMs: timeStamp };
    hear(new Vector2((2 * at.x) / canvas.clientWidth - 1, 1 - (2 * at.y) / canvas.clientHeight), doubled);
  });
}
