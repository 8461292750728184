import { historyOf, type Subject } from "../../state/history";
import { selectedId } from "../../state/stage";
import { colourOf } from "../colours";
import { titled } from "../words";

const MOST_LINES = 6;
const FAINTEST = 0.02;
/** The shortest that holds the history is used, so that a young plot is not mostly blank. */
const SPANS_S = [15, 30, 60, 120, 300];

/** The selected actor's recent past, with the present at the right edge. It draws the lines that rose highest. */
export function Plot({ subject, min = 0 }: { subject: Subject; min?: number }) {
  const samples = historyOf(selectedId.value ?? "", subject);
  const peaks = new Map<string, number>();
  for (const { levels } of samples) {
    for (const [name, value] of Object.entries(levels))
      peaks.set(name, Math.max(peaks.get(name) ?? 0, value));
  }
  const highest = [...peaks].filter(([, peak]) => min < 0 || peak > FAINTEST).sort((a, b) => b[1] - a[1]);
  const drawn = [...peaks.keys()].filter((name) =>
    highest.slice(0, MOST_LINES).some(([own]) => own === name),
  );
  const nowS = samples.at(-1)?.timeS ?? 0;
  const spanS = SPANS_S.find((spanS) => spanS >= nowS - (samples[0]?.timeS ?? 0)) ?? 1;
  const points = (name: string) =>
    samples.map(
      ({ timeS, levels }) => `${1 + (timeS - nowS) / spanS},${(1 - (levels[name] ?? 0)) / (1 - min)}`,
    );

  return (
    <figure class="plot">
      <svg
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${titled(subject)} over time`}
      >
        <path d="M0 .5H1" />
        {drawn.map((name) => (
          <polyline key={name} points={points(name).join(" ")} stroke={colourOf(name)} />
        ))}
      </svg>
      <small>{spanS < 60 ? `${spanS} s` : `${spanS / 60} min`} ago</small>
      <figcaption>
        {drawn.map((name) => (
          <span key={name} style={{ "--colour": colourOf(name) }}>
            {titled(name)}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
