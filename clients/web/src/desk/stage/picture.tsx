import { useLayoutEffect, useRef } from "preact/hooks";
import { openPicture, type Staging } from "../../state/picture";

const LABEL = "The stage. Drag to orbit. Arrow keys pan, and orbit with Shift.";

/** It is opened once, with the staging that it is first given. */
export function Picture(staging: Staging) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current) openPicture(canvas.current, staging);
  }, []);
  return <canvas ref={canvas} id="picture" tabIndex={0} aria-label={LABEL} />;
}
