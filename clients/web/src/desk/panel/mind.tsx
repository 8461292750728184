import { useState } from "preact/hooks";
import type { ActorDetail } from "../../net/api";
import { detail } from "../../state/server";
import { channels, direct } from "../../state/stage";
import { colourOf } from "../colours";
import { Button, SelectRow } from "../widgets/buttons";
import { Fader } from "../widgets/fader";
import { Plot } from "../widgets/plot";
import { Fold, Section } from "../widgets/section";
import { level, spaced, titled } from "../words";
import { ActorHeading } from "./heading";
import { Explained } from "./why";

const FAINTEST = 0.02;
const MOST_CONTROLLERS = 6;
const FIRST_EFFORT = 0.8;

type Of = { actor: ActorDetail };

/** The inner life. */
export function Mind() {
  const actor = detail.value;
  return (
    <>
      <ActorHeading />
      {actor && (
        <>
          <Doing actor={actor} />
          <Feeling actor={actor} />
          <Plot subject="mood" min={-1} />
          <Plot subject="needs" />
          <Plot subject="wishes" />
          <Controllers actor={actor} />
        </>
      )}
    </>
  );
}

function Doing({ actor }: Of) {
  const { autonomy, goal } = actor;
  // Pursuing is the goal itself, which has its own row.
  const actions = [...new Set(actor.actions)].filter((action) => !goal || action !== "pursue");
  return (
    <Section title="Doing">
      <div title="At 0 the actor waits for you. At 1 it lives its own life whenever you are not directing it.">
        <Fader name="autonomy" value={autonomy} onMove={(level) => direct({ cue: "autonomy", level })} />
      </div>
      {goal && (
        <Explained key={goal} actor={actor} label="the goal">
          <span>Goal: {goal}</span>
        </Explained>
      )}
      {actions.map((action) => (
        <Explained key={action} actor={actor} about={action}>
          <span>{titled(action)}</span>
        </Explained>
      ))}
      {!goal && actions.length === 0 && <p class="note line">Nothing in particular.</p>}
    </Section>
  );
}

function Feeling({ actor }: Of) {
  const { emotions: felt, shown } = actor;
  // In a fixed order, so that a row does not move from under the pointer.
  const names = channels.value.emotions.filter(
    (name) => Math.max(felt[name] ?? 0, shown[name] ?? 0) > FAINTEST,
  );

  return (
    <Plot subject="emotions">
      {names.length > 0 && (
        <span class="key" aria-hidden="true">
          <i /> Felt <i class="shown" /> Shown
        </span>
      )}
      {names.map((name) => (
        <Explained key={name} actor={actor} about={name}>
          <span>{titled(name)}</span>
          <div class="bars" style={{ "--colour": colourOf(name) }}>
            <Bar label={`${titled(name)} felt`} value={felt[name] ?? 0} />
            <Bar label={`${titled(name)} shown`} value={shown[name] ?? 0} />
          </div>
        </Explained>
      ))}
      {actor.mask && (
        <div class="row">
          <span>
            Hiding {spaced(actor.mask.emotion ?? "what is felt")}
            {actor.mask.behind && ` behind ${spaced(actor.mask.behind)}`}
          </span>
          <Button look="link" onClick={() => direct({ cue: "mask", effort: 0 })}>
            Let it show
          </Button>
        </div>
      )}
      <Fold title="Hide a feeling">
        <Masking actor={actor} />
      </Fold>
    </Plot>
  );
}

function Masking({ actor }: Of) {
  const [strongest] = Object.entries(actor.emotions).sort((a, b) => b[1] - a[1]);
  const [mask, setMask] = useState({ emotion: strongest?.[0] ?? "anger", behind: "", effort: FIRST_EFFORT });
  const options = channels.value.emotions.toSorted().map((name) => [name, titled(name)] as const);
  return (
    <div class="stack">
      <SelectRow
        label="Hide"
        value={mask.emotion}
        options={options}
        onChange={(emotion) => setMask({ ...mask, emotion })}
      />
      <SelectRow
        label="Behind"
        value={mask.behind}
        options={[["", "A straight face"], ...options]}
        onChange={(behind) => setMask({ ...mask, behind })}
      />
      <Fader name="effort" value={mask.effort} onMove={(effort) => setMask({ ...mask, effort })} />
      <Button onClick={() => direct({ cue: "mask", ...mask, behind: mask.behind || undefined })}>
        Hide it
      </Button>
    </div>
  );
}

function Controllers({ actor }: Of) {
  return (
    <Section title="What is moving the body">
      {Object.entries(actor.controllers)
        .slice(0, MOST_CONTROLLERS)
        .map(([name, share]) => (
          <div key={name} class="gauge wide">
            <span>{titled(name)}</span>
            <Bar label={titled(name)} value={share} />
            <span class="readout">{Math.round(100 * share)}%</span>
          </div>
        ))}
    </Section>
  );
}

function Bar({ label, value }: { label: string; value: number }) {
  return (
    <meter
      aria-label={label}
      title={`${label}: ${level(value)}`}
      value={value}
      style={{ "--share": value }}
    />
  );
}
