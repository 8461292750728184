import type { Span, Take } from "../../net/api";
import { colourOf } from "../colours";
import { clock, titled } from "../words";

const TRACKS = ["speech", "actions", "feelings"];
/** More spans than this at once share the last lane. */
const MOST_LANES = 3;
/** Of a larger cast, only the selected actor is shown. */
const MOST_ACTORS = 24;
const TICK_STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 14400];
const MOST_TICKS_IN_VIEW = 12;

export interface Row {
  key: string;
  /** The actor's, on its first row only. */
  name: string;
  track: string;
  lanes: Span[][];
}

/** One for each track that has anything on it. An actor who does nothing still has one. */
export function rowsOf({ actors }: Take, selectedId: string | undefined): Row[] {
  const shown = actors.length > MOST_ACTORS ? actors.filter(({ id }) => id === selectedId) : actors;
  return shown.flatMap(({ id, name, tracks }) => {
    const used = TRACKS.filter((track) => tracks[track]?.length);
    return (used.length ? used : [""]).map((track, index) => ({
      key: `${id} ${track}`,
      name: index ? "" : name,
      track,
      lanes: inLanes(tracks[track] ?? []),
    }));
  });
}

function inLanes(spans: Span[]): Span[][] {
  const lanes: Span[][] = [[]];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const free = lanes.find((lane) => (lane.at(-1)?.end ?? 0) <= span.start);
    if (free || lanes.length === MOST_LANES) (free ?? lanes.at(-1))?.push(span);
    else lanes.push([span]);
  }
  return lanes;
}

export function Names({ rows }: { rows: Row[] }) {
  return (
    <div class="names">
      {rows.map(({ key, name, track, lanes }) => (
        <div key={key} class={name ? "track first" : "track"} style={{ "--lanes": lanes.length }}>
          <b dir="auto">{name}</b>
          <small>{titled(track)}</small>
        </div>
      ))}
    </div>
  );
}

export function Tracks({ rows, seconds, zoom }: { rows: Row[]; seconds: number; zoom: number }) {
  const percent = (spanS: number) => `${(100 * spanS) / seconds}%`;
  const stepS = TICK_STEPS_S.find((stepS) => seconds / zoom / stepS <= MOST_TICKS_IN_VIEW) ?? seconds;
  const ticksS = Array.from({ length: Math.round(seconds / stepS) }, (_, count) => count * stepS);
  return (
    <>
      <div class="ruler">
        {ticksS.map((tickS) => (
          <span key={tickS} style={{ left: percent(tickS) }}>
            {clock(tickS, stepS < 1 ? 1 : 0)}
          </span>
        ))}
      </div>
      {rows.map(({ key, name, track, lanes }) => (
        <div key={key} class={`track ${track} ${name && "first"}`} style={{ "--lanes": lanes.length }}>
          {lanes.flatMap((lane, number) =>
            lane.map(({ start, end, label }) => {
              const words = track === "speech" ? label : titled(label.replace(/^gesture /, ""));
              const colour = track === "feelings" ? colourOf(label.split(" ")[0] ?? "") : undefined;
              const style = {
                left: percent(start),
                width: percent(end - start),
                "--lane": number,
                "--colour": colour,
              };
              return (
                <span key={`${start} ${label}`} dir="auto" title={words} style={style}>
                  {words}
                </span>
              );
            }),
          )}
        </div>
      ))}
    </>
  );
}
