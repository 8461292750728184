import { MathUtils } from "three";
import { level } from "../words";
import { dragging, useGrip } from "./grip";

const KEY_STEP = 0.1;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowDown: [0, -KEY_STEP],
  ArrowUp: [0, KEY_STEP],
};

interface Point {
  pleasure: number;
  arousal: number;
}

/** Pleasure across and arousal up. The dot is the live mood, and the ring is the user's handle. */
export function Pad({ live, onMove }: { live: Point; onMove(point: Point): void }) {
  const { handle, moveTo, listeners } = useGrip(live, onMove);
  const move = (pleasure: number, arousal: number) =>
    moveTo({ pleasure: MathUtils.clamp(pleasure, -1, 1), arousal: MathUtils.clamp(arousal, -1, 1) });

  function step(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    move(handle.pleasure + arrow[0], handle.arousal + arrow[1]);
  }

  return (
    <div
      class="pad"
      role="slider"
      tabIndex={0}
      aria-label="Pleasure and arousal"
      aria-valuemin={-1}
      aria-valuemax={1}
      aria-valuenow={Number(level(live.pleasure))}
      aria-valuetext={`Pleasure ${level(live.pleasure)}, arousal ${level(live.arousal)}`}
      onKeyDown={step}
      {...dragging((across, down) => move(2 * across - 1, 1 - 2 * down))}
      {...listeners}
    >
      <span>Tense</span>
      <span>Elated</span>
      <span>Gloomy</span>
      <span>Serene</span>
      <i class="live" style={placed(live)} />
      <i class="handle" style={placed(handle)} />
    </div>
  );
}

function placed({ pleasure, arousal }: Point) {
  return { left: `${50 + 50 * pleasure}%`, top: `${50 - 50 * arousal}%` };
}
