import { speakers } from "../sound/speakers";
import { panelOpen, sheet } from "../state/layout";
import { backToLive, setPaused, setSpeed, transport } from "../state/review";
import { canDirect, control, isActing, isLive, reviewed, status } from "../state/server";
import { actors, connection, selectedId, wantedActor } from "../state/stage";
import { Button, Select } from "./widgets/buttons";
import { clock } from "./words";

const SPEEDS = [0.25, 0.5, 1, 2, 4];
const SOUND_LABELS = { off: "Turn sound on", on: "Mute", muted: "Unmute" };
/** A larger cast is picked from a list. */
const MOST_CHIPS = 8;

export function Bar() {
  return (
    <header class="bar">
      <h1>Offbook</h1>
      <Cast />
      {reviewed.value && (
        <Button icon="back" onClick={backToLive}>
          Back to live
        </Button>
      )}
      <Health />
      {isActing.value && <ShowControls />}
      <Sound />
      <Button
        look="plain"
        icon="panel"
        label={panelOpen.value ? "Hide the panel" : "Show the panel"}
        onClick={() => (panelOpen.value = !panelOpen.value)}
      />
    </header>
  );
}

function Cast() {
  const pick = (id: string) => (wantedActor.value = id);
  const options = actors.value.map(({ id, name }) => [id, name] as const);
  return (
    <div class="cast">
      {options.length > MOST_CHIPS ? (
        <Select label="Actor" value={selectedId.value ?? ""} options={options} onChange={pick} />
      ) : (
        <fieldset id="chips" aria-label="Actors">
          {options.map(([id, name]) => (
            <Button key={id} look="plain" pressed={id === selectedId.value} onClick={() => pick(id)}>
              {name}
            </Button>
          ))}
        </fieldset>
      )}
      {canDirect.value && (
        <Button
          look="plain"
          icon="add"
          tip="Add an actor, a mark or a prop (N)"
          onClick={() => (sheet.value = "add")}
        >
          Add
        </Button>
      )}
    </div>
  );
}

function Health() {
  const [state, words] = health();
  return <span class={`health ${state}`}>{words}</span>;
}

function health(): [state: string, words: string] {
  if (connection.outage.value) return ["bad", "Offline"];
  if (!isLive.value) return ["still", "Replay"];
  if (transport.value.paused) return ["poor", "Paused"];
  return status.value?.overloaded ? ["poor", "Overloaded"] : ["good", "Live"];
}

export function toggleRecording(): void {
  void control({ cue: "record", on: !status.value?.recording?.on });
}

function ShowControls() {
  const { on = false, seconds = 0 } = status.value?.recording ?? {};
  return (
    <fieldset class="show" aria-label="Show control" disabled={connection.outage.value !== ""}>
      {isLive.value && <Transport />}
      {(isLive.value || on) && (
        <button
          type="button"
          class="record"
          aria-label={on ? `Record ${clock(seconds)}` : "Record"}
          title="Record a take (R)"
          aria-pressed={on}
          onClick={toggleRecording}
        >
          {on ? clock(seconds) : "Record"}
        </button>
      )}
      <Button
        look="danger"
        tip="Make everyone silent, still and neutral (P)"
        onClick={() => control({ cue: "panic" })}
      >
        Panic
      </Button>
    </fieldset>
  );
}

export function Transport() {
  const { paused, speed } = transport.value;
  const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
  return (
    <>
      <Button
        look={paused ? "primary" : "plain"}
        icon={paused ? "play" : "pause"}
        label={paused ? "Play" : "Pause"}
        onClick={() => setPaused(!paused)}
      />
      <Select
        label="Speed"
        value={`${speed}`}
        options={speeds.map((value) => [`${value}`, `${value}×`])}
        onChange={(value) => setSpeed(Number(value))}
      />
    </>
  );
}

function Sound() {
  const { state } = speakers;
  return (
    <span id="sound" data-state={state}>
      <Button
        look="plain"
        icon={state === "on" ? "sound" : "silence"}
        label={SOUND_LABELS[state]}
        onClick={() => speakers.toggle()}
      />
    </span>
  );
}
