import { level, titled } from "../words";
import { useGrip } from "./grip";

const STEP = 0.02;

interface Props {
  name: string;
  value: number;
  min?: number;
  max?: number;
  colour?: string;
  onMove(value: number): void;
}

/** A labelled slider. Its bar and number show the live value, and so does its handle when left alone. */
export function Fader({ name, value, min = 0, max = 1, colour, onMove }: Props) {
  const { handle, moveTo, listeners } = useGrip(value, onMove);
  const percent = (at: number) => `${(100 * (at - min)) / (max - min)}%`;
  return (
    <label class={Math.abs(handle) < STEP / 2 ? "fader idle" : "fader"}>
      <span>{titled(name)}</span>
      <input
        type="range"
        min={min}
        max={max}
        step={STEP}
        value={handle}
        style={{
          "--from": percent(Math.min(0, value)),
          "--to": percent(Math.max(0, value)),
          "--colour": colour,
        }}
        onInput={(event) => moveTo(event.currentTarget.valueAsNumber)}
        {...listeners}
      />
      <span class="readout" aria-hidden="true">
        {level(value)}
      </span>
    </label>
  );
}
