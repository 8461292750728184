import type { Cue } from "../../net/wire";
import { menu } from "../../state/layout";
import { theatre } from "../../state/picture";
import { detail, library } from "../../state/server";
import { actors, channels, direct, selectedId, things } from "../../state/stage";
import { tryOn } from "../../state/wardrobe";
import { titleOf } from "../stage/menu";
import { Button, FileButton, SelectRow } from "../widgets/buttons";
import { Fader } from "../widgets/fader";
import { Fold, Section } from "../widgets/section";
import { titled } from "../words";
import { Clips } from "./clips";
import { ActorHeading } from "./heading";

// biome-ignore format: as the palette lays them out
const MAIN_GESTURES = [
  "wave", "nod", "shake_head",
  "shrug", "beckon", "bow",
  "laugh", "sigh", "cheer",
  "clap", "think", "facepalm",
];
const POSTURES: Record<string, Cue> = {
  Stand: { cue: "stand" },
  Crouch: { cue: "crouch" },
  Kneel: { cue: "kneel" },
  "Sit on the floor": { cue: "sit", on: "floor" },
  "Lie down": { cue: "lie" },
};
/** In a crowd, only the first are offered as someone to go to. */
const MOST_OTHERS = 24;

export function Act() {
  return (
    <>
      <ActorHeading>
        <Button tip="End what the actor is doing (X)" onClick={() => direct({ cue: "stop" })}>
          Stop
        </Button>
      </ActorHeading>
      <Gestures />
      <Postures />
      <Clips />
      <Surroundings />
      <section>
        <Fold title="Layer gains">
          <Gains />
        </Fold>
        <Fold title="Body and exit">
          <Body />
        </Fold>
      </section>
    </>
  );
}

function Gestures() {
  const { gestures = [], routines = [], clips = [] } = library.value ?? {};
  const elsewhere = new Set([...MAIN_GESTURES, ...clips]);
  const palette = (cue: string, names: string[]) => (
    <div class="palette">
      {names.map((name) => (
        <Button key={name} tip={titled(name)} onClick={() => direct({ cue, name })}>
          {titled(name)}
        </Button>
      ))}
    </div>
  );
  return (
    <Section title="Gestures">
      {palette("gesture", MAIN_GESTURES)}
      <Fold title="More gestures">
        {palette("gesture", gestures.filter((name) => !elsewhere.has(name)).sort())}
      </Fold>
      <Fold title="Routines">{palette("routine", routines)}</Fold>
    </Section>
  );
}

function Postures() {
  return (
    <Section title="Posture">
      <fieldset class="chips" aria-label="Posture">
        {Object.entries(POSTURES).map(([label, cue]) => (
          <Button key={label} onClick={() => direct(cue)}>
            {label}
          </Button>
        ))}
      </fieldset>
    </Section>
  );
}

/** All that a click on the picture offers, for those who do not point. */
function Surroundings() {
  const others = actors.value.filter(({ id }) => id !== selectedId.value).slice(0, MOST_OTHERS);
  const around = [...others, ...things.value.filter(({ kind }) => kind !== "part")];
  const look = (target?: unknown) => direct({ cue: "look", target });
  const below = ({ currentTarget }: MouseEvent): [number, number] => {
    const { left, bottom } = (currentTarget as HTMLElement).getBoundingClientRect();
    return [left, bottom];
  };
  return (
    <>
      <Section title="Look at">
        <fieldset class="chips" aria-label="Look at">
          <Button onClick={() => look(theatre?.view.camera.position.toArray())}>Camera</Button>
          {others.map(({ id, name }) => (
            <Button key={id} onClick={() => look(id)}>
              {name}
            </Button>
          ))}
          <Button onClick={() => look()}>Nothing</Button>
        </fieldset>
      </Section>
      {around.length > 0 && (
        <Section title="Go to or use">
          <fieldset class="chips menus" aria-label="Go to or use">
            {around.map((about) => (
              <Button
                key={about.id}
                icon="more"
                onClick={(event) => (menu.value = { about, at: below(event) })}
              >
                {titleOf(about)}
              </Button>
            ))}
          </fieldset>
        </Section>
      )}
    </>
  );
}

function Gains() {
  return (
    <>
      {channels.value.layers.map((layer) => (
        <Fader
          key={layer}
          name={layer}
          max={2}
          value={detail.value?.gains[layer] ?? 1}
          onMove={(value) => direct({ cue: "gain", layer, value })}
        />
      ))}
    </>
  );
}

function Body() {
  const worn = detail.value?.body ?? "";
  const bodies = [...new Set([...(library.value?.bodies ?? []), worn])];
  return (
    <div class="stack">
      <SelectRow
        label="Body"
        value={worn}
        options={bodies.map((body) => [body, titled(body)])}
        onChange={(body) => direct({ cue: "wear", body })}
      />
      <div class="chips">
        <FileButton accept=".vrm,.glb" onChoose={tryOn}>
          Wear a VRM or GLB…
        </FileButton>
        <Button look="danger" onClick={() => direct({ cue: "exit" })}>
          Exit
        </Button>
      </div>
    </div>
  );
}
