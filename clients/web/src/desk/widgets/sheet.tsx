import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MathUtils, type Vector2Tuple } from "three";
import { Button } from "./buttons";

const MARGIN_PIXELS = 8;

interface Props {
  title: string;
  /** A point of the window to open beside. Otherwise it opens in the middle. */
  at?: Vector2Tuple;
  onClose(): void;
  children: ComponentChildren;
}

/** A small dialog. Escape or a click outside closes it, and the focus goes back to where it was. */
export function Sheet({ title, at, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);

  useLayoutEffect(() => {
    if (!ref.current || !at) return;
    const { style, offsetWidth, offsetHeight } = ref.current;
    const within = (pixels: number, room: number) =>
      `${MathUtils.clamp(pixels + MARGIN_PIXELS, MARGIN_PIXELS, room - MARGIN_PIXELS)}px`;
    style.left = within(at[0], innerWidth - offsetWidth);
    style.top = within(at[1], innerHeight - offsetHeight);
  });

  // The second click of a double click that opened it is not a wish to close it.
  const closeIfOutside = (event: MouseEvent) => event.target === ref.current && event.detail < 2 && onClose();
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes a dialog by itself
    <dialog
      ref={ref}
      class={at ? "menu" : "sheet"}
      aria-label={title}
      onClose={onClose}
      onClick={closeIfOutside}
    >
      <div>
        <h2>{title}</h2>
        {children}
        {!at && <Button look="plain" icon="close" label="Close" onClick={onClose} />}
      </div>
    </dialog>
  );
}
