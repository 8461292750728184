import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Take } from "../../net/api";
import { scrubTo, setLoop, transport } from "../../state/review";
import { readout, selectedId } from "../../state/stage";
import { Transport } from "../bar";
import { Button } from "../widgets/buttons";
import { dragging } from "../widgets/grip";
import { clock, takeTitle } from "../words";
import { Names, rowsOf, Tracks } from "./tracks";

const ZOOM = { step: 2, most: 256, leastInViewS: 2 };

const nowS = computed(() => readout.value?.timeS ?? 0);
const nowInWords = computed(() => clock(nowS.value, 1));

export function Timeline({ take }: { take: Take }) {
  const [zoom, setZoom] = useState(1);
  const rows = useMemo(() => rowsOf(take, selectedId.value), [take, selectedId.value]);
  const { loop } = transport.value;
  const tracks = useMemo(() => <Tracks rows={rows} seconds={take.seconds} zoom={zoom} />, [rows, zoom]);
  const isClosest = zoom >= ZOOM.most || take.seconds / zoom <= ZOOM.leastInViewS;
  return (
    <section class="timeline" aria-label="Timeline">
      <header>
        <Transport />
        <Button look="plain" icon="loop" label="Loop" pressed={loop} onClick={() => setLoop(!loop)} />
        <span class="time">
          <b>{nowInWords}</b> / {clock(take.seconds, 1)}
        </span>
        <h2>{takeTitle(take.name)}</h2>
        <Button
          look="plain"
          icon="zoomOut"
          label="Zoom out"
          disabled={zoom === 1}
          onClick={() => setZoom(zoom / ZOOM.step)}
        />
        <Button
          look="plain"
          icon="zoomIn"
          label="Zoom in"
          disabled={isClosest}
          onClick={() => setZoom(zoom * ZOOM.step)}
        />
      </header>
      <div class="scroll" style={{ "--zoom": zoom }}>
        <Names rows={rows} />
        <Scrubber take={take} zoom={zoom}>
          {tracks}
        </Scrubber>
      </div>
    </section>
  );
}

function Scrubber({ take, zoom, children }: { take: Take; zoom: number; children: ComponentChildren }) {
  const playhead = useRef<HTMLElement>(null);
  const [timeS, { seconds, rate }] = [nowS.value, take];
  useLayoutEffect(() => {
    playhead.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [timeS, zoom]);

  function step(event: KeyboardEvent): void {
    const stepS = event.shiftKey ? 1 : 1 / rate;
    const to = { ArrowLeft: timeS - stepS, ArrowRight: timeS + stepS, Home: 0, End: seconds }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    scrubTo(to);
  }

  return (
    <div
      class="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Position in the take"
      aria-valuemin={0}
      aria-valuemax={seconds}
      aria-valuenow={timeS}
      aria-valuetext={nowInWords.value}
      onKeyDown={step}
      {...dragging((across) => scrubTo(across * seconds))}
    >
      {children}
      <i ref={playhead} class="playhead" style={{ left: `${Math.min(100, (100 * timeS) / seconds)}%` }} />
    </div>
  );
}
