import type { ComponentChildren } from "preact";
import { historyOf, type Sample, type Subject } from "../../state/history";
import { selectedId } from "../../state/stage";
import { distinctColours } from "../colours";
import { titled } from "../words";
import { Section } from "./section";

const MOST_LINES = 6;
const FAINTEST = 0.02;
/** The shortest that holds the history is used, so that a young plot is not mostly blank. */
const SPANS_S = [15, 30, 60, 120, 300];

interface Props {
  subject: Subject;
  /** The level at the bottom. The top is 1. */
  min?: number;
  children?: ComponentChildren;
}

/** A section with the selected actor's recent past. The present is at the right edge. */
export function Plot({ subject, min = 0, children }: Props) {
  const samples = historyOf(selectedId.value ?? "", subject);
  const lines = distinctColours(min < 0 ? Object.keys(samples[0]?.levels ?? {}) : highest(samples));
  const nowS = samples.at(-1)?.timeS ?? 0;
  const spanS = SPANS_S.find((spanS) => spanS >= nowS - (samples[0]?.timeS ?? 0)) ?? 1;
  const points = (name: string) =>
    samples.map(
      ({ timeS, levels }) => `${1 + (timeS - nowS) / spanS},${(1 - (levels[name] ?? 0)) / (1 - min)}`,
    );

  return (
    <Section
      title={titled(subject)}
      extra={<small>Last {spanS > 60 ? `${spanS / 60} min` : `${spanS} s`}</small>}
    >
      <figure class="plot">
        <div class="scale" aria-hidden="true">
          {[1, (1 + min) / 2, min].map((level) => (
            <span key={level}>{`${level}`.replace("-", "−")}</span>
          ))}
        </div>
        <svg
          viewBox="0 0 1 1"
          preserveAspectRatio="none"
          role="img"
          aria-label={`${titled(subject)} over time`}
        >
          <path d="M0 .5H1" />
          {lines.map(([name, colour]) => (
            <polyline key={name} points={points(name).join(" ")} stroke={colour} />
          ))}
        </svg>
        <figcaption>
          {lines.map(([name, colour]) => (
            <span key={name} style={{ "--colour": colour }}>
              {titled(name)}
            </span>
          ))}
        </figcaption>
      </figure>
      {children}
    </Section>
  );
}

/** The names that rose highest, in an order that stays put. */
function highest(samples: Sample[]): string[] {
  const peaks = new Map<string, number>();
  for (const [name, level] of samples.flatMap(({ levels }) => Object.entries(levels))) {
    if (level > (peaks.get(name) ?? FAINTEST)) peaks.set(name, level);
  }
  const ranked = [...peaks].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  return ranked.slice(0, MOST_LINES).sort();
}
