import { useRef, useState } from "preact/hooks";

/** Long enough for the actor to catch up, and for the next press of an arrow key. */
const LINGER_MS = 1200;

/** Where a control's handle is: with the live value, except while it is in the user's hand. */
export function useGrip<Value>(live: Value, move: (value: Value) => void) {
  const [wanted, setWanted] = useState<Value>();
  const hand = useRef({ pressed: false, timer: 0 }).current;

  function linger(): void {
    clearTimeout(hand.timer);
    if (!hand.pressed) hand.timer = setTimeout(() => setWanted(undefined), LINGER_MS);
  }

  const press = (pressed: boolean) => () => {
    hand.pressed = pressed;
    linger();
  };

  return {
    handle: wanted ?? live,
    moveTo(value: Value) {
      setWanted(value);
      move(value);
      linger();
    },
    listeners: {
      onPointerDownCapture: press(true),
      onPointerUp: press(false),
      onPointerCancel: press(false),
    },
  };
}

/** Listeners that follow a drag, in shares of the element from its top left. */
export function dragging(moveTo: (across: number, down: number) => void) {
  function follow(event: PointerEvent): void {
    const element = event.currentTarget as HTMLElement;
    if (event.type === "pointerdown" && event.button === 0) element.setPointerCapture(event.pointerId);
    if (!element.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = element.getBoundingClientRect();
    moveTo((event.clientX - left) / width, (event.clientY - top) / height);
  }
  return { onPointerDown: follow, onPointerMove: follow };
}
