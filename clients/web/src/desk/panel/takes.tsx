import type { ListedTake } from "../../net/api";
import { openTake } from "../../state/review";
import { reviewed, takes } from "../../state/server";
import { Section } from "../widgets/section";
import { clock, takeTitle } from "../words";
import { Export } from "./export";

const WHEN = new Intl.DateTimeFormat(undefined, {
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "2-digit",
});

export function Takes() {
  const open = reviewed.value?.name;
  return (
    <>
      <header class="heading">
        <h2>{open ? takeTitle(open) : "Takes"}</h2>
      </header>
      {open && <Export take={open} />}
      <Section title={open ? "All takes" : "Open one to scrub or export it"}>
        {takes.value?.length === 0 && (
          <p class="note">There are none yet. Press Record, direct a scene, and press it again.</p>
        )}
        <ul class="takes">
          {takes.value?.map((take) => (
            <li key={take.take}>
              <Listed {...take} />
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}

function Listed({ take, modified, seconds = 0, actors = [], error }: ListedTake) {
  const cast = actors.length === 1 ? "1 actor" : `${actors.length} actors`;
  return (
    <button
      type="button"
      class="plain"
      disabled={error !== undefined}
      aria-current={take === reviewed.value?.name}
      onClick={() => openTake(take)}
    >
      <b>{takeTitle(take)}</b>
      <span class="readout">{error ? "" : clock(seconds)}</span>
      <small class={error ? "problem" : undefined}>
        {error ?? `${WHEN.format(1000 * modified)} · ${cast}`}
      </small>
    </button>
  );
}
