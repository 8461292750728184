import { computed, signal } from "@preact/signals";
import { detail } from "../../state/server";
import { actors, channels, direct, readout, selectedId } from "../../state/stage";
import { colourOf } from "../colours";
import { Button, Segments } from "../widgets/buttons";
import { Fader } from "../widgets/fader";
import { Pad } from "../widgets/pad";
import { Fold, Section } from "../widgets/section";
import { level } from "../words";
import { ActorHeading } from "./heading";

const MAIN_EMOTIONS = ["joy", "distress", "anger", "fear", "pride", "shame", "surprise", "disgust"];
const NEUTRAL = { pleasure: 0, arousal: 0, dominance: 0 };

const hold = signal(true);
const state = computed(() =>
  readout.value?.actor(actors.value.findIndex(({ id }) => id === selectedId.value)),
);

export function Feel() {
  const others = channels.value.emotions.filter((name) => !MAIN_EMOTIONS.includes(name)).sort();
  const faders = (names: string[]) => names.map((name) => <Emotion key={name} name={name} />);
  return (
    <>
      <ActorHeading>
        <span title="A held feeling stays where you put it. A nudged one fades.">
          <Segments
            label="How feelings are set"
            value={hold.value ? "hold" : "nudge"}
            options={[
              ["hold", "Hold"],
              ["nudge", "Nudge"],
            ]}
            onChange={(how) => (hold.value = how === "hold")}
          />
        </span>
        <Button tip="Drop all emotions and holds" onClick={() => direct({ cue: "calm" })}>
          Calm
        </Button>
      </ActorHeading>
      <Mood />
      <Section title="Emotions">
        {faders(MAIN_EMOTIONS)}
        <Fold title="More emotions">{faders(others)}</Fold>
      </Section>
      <Fold title="Conditions">
        <Conditions />
      </Fold>
    </>
  );
}

function Mood() {
  const { pleasure, arousal, dominance } = state.value?.mood ?? NEUTRAL;
  const set = (axes: object) => direct({ cue: "mood", ...axes, hold: hold.value });
  const readings = (
    <span class="readout" aria-hidden="true">
      Pleasure {level(pleasure)} · Arousal {level(arousal)}
    </span>
  );
  return (
    <Section title="Mood" extra={readings}>
      <Pad live={{ pleasure, arousal }} onMove={set} />
      <Fader name="dominance" min={-1} value={dominance} onMove={(dominance) => set({ dominance })} />
    </Section>
  );
}

function Conditions() {
  return (
    <>
      {channels.value.conditions.map((name) => (
        <Fader
          key={name}
          name={name}
          value={detail.value?.conditions[name] ?? 0}
          onMove={(amount) => direct({ cue: "condition", name, amount })}
        />
      ))}
    </>
  );
}

function Emotion({ name }: { name: string }) {
  return (
    <Fader
      name={name}
      colour={colourOf(name)}
      value={state.value?.emotions[channels.value.emotions.indexOf(name)] ?? 0}
      onMove={(intensity) =>
        direct({ cue: "feel", emotion: name, intensity, hold: hold.value, overall: true })
      }
    />
  );
}
