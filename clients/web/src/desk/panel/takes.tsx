import { useState } from "preact/hooks";
import type { ListedTake } from "../../net/api";
import { backToLive, openTake } from "../../state/review";
import { reviewed, takes } from "../../state/server";
import { Button } from "../widgets/buttons";
import { Section } from "../widgets/section";
import { clock, takeTitle } from "../words";
import { Export } from "./export";
import { RenamingSheet } from "./renaming";

const WHEN = new Intl.DateTimeFormat(undefined, {
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "2-digit",
});

export function Takes() {
  const open = reviewed.value?.name;
  const [renamed, setRenamed] = useState<string>();

  function startRenaming(take: string): void {
    if (take === open) backToLive(); // since one that is being played cannot be changed
    setRenamed(take);
  }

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
              <Button
                look="plain"
                icon="edit"
                label="Rename or delete"
                onClick={() => startRenaming(take.take)}
              />
            </li>
          ))}
        </ul>
      </Section>
      {renamed && <RenamingSheet take={renamed} onClose={() => setRenamed(undefined)} />}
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
