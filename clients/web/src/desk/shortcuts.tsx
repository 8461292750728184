import { Vector3 } from "three";
import { speakers } from "../sound/speakers";
import { closeUp, panelOpen, sheet } from "../state/layout";
import { theatre } from "../state/picture";
import { setPaused, transport } from "../state/review";
import { hushAll } from "../state/scene";
import { canDirect, control, isActing } from "../state/server";
import { actors, direct, selectedId, wantedActor } from "../state/stage";
import { placing } from "../state/things";
import { toggleRecording } from "./bar";
import { reframe, toggleCoverage } from "./stage/stage";
import { Sheet } from "./widgets/sheet";

const STRIDE_M = 1;
/** To the camera's right, and towards it. */
const STRIDES: Record<string, [number, number]> = { w: [0, -1], a: [-1, 0], s: [0, 1], d: [1, 0] };
/** Whoever types at a line of the script means a note, even if that line takes none. */
const TYPED_IN = "input:not([type=range], [type=checkbox], [type=file]), select, textarea, .script .words";
const PRESSED_BY_SPACE = "button, summary, input:not([type=range])";

interface Shortcut {
  /** As `KeyboardEvent.key` has them, in lower case. */
  keys: string[];
  caps?: string[];
  does: string;
  when?: { readonly value: boolean };
  run(key: string): unknown;
}

const SHORTCUTS: Shortcut[] = [
  { keys: [..."123456789"], caps: ["1–9"], does: "Pick an actor", run: pickActor },
  { keys: Object.keys(STRIDES), does: "Walk a metre", when: canDirect, run: stride },
  { keys: ["/"], does: "Type a line", when: canDirect, run: () => document.getElementById("line")?.focus() },
  { keys: ["h"], does: "Hush everyone", when: canDirect, run: hushAll },
  { keys: ["x"], does: "Stop the actor", when: canDirect, run: () => direct({ cue: "stop" }) },
  { keys: ["n"], does: "Add to the stage", when: canDirect, run: () => (sheet.value = "add") },
  { keys: ["r"], does: "Record, or stop", when: isActing, run: toggleRecording },
  {
    keys: [" ", "k"],
    caps: ["Space", "K"],
    does: "Pause or play",
    run: () => setPaused(!transport.value.paused),
  },
  { keys: ["p"], does: "Panic", when: isActing, run: () => control({ cue: "panic" }) },
  { keys: ["v"], does: "Automatic coverage", run: toggleCoverage },
  { keys: ["c"], does: "Close-up", run: () => (closeUp.value = !closeUp.value) },
  { keys: ["f"], does: "Frame the stage", run: reframe },
  { keys: ["m"], does: "Mute", run: () => speakers.toggle() },
  { keys: ["b"], does: "Hide or show the panel", run: () => (panelOpen.value = !panelOpen.value) },
  { keys: ["?"], does: "This list", run: () => (sheet.value = "keys") },
];

export function listenForShortcuts(): void {
  // A click leaves the focus on its button. Space presses only one that was reached by the keyboard.
  let isPointing = false;
  addEventListener("pointerdown", () => (isPointing = true), { capture: true });
  addEventListener("keydown", (event) => {
    const [key, target] = [event.key?.toLowerCase(), event.target as HTMLElement];
    if (key === "tab") isPointing = false;
    const typing = target.matches(TYPED_IN);
    if (key === "escape") {
      placing.value = undefined;
      if (typing && !target.closest("dialog")) target.blur();
    }
    const isOwnKey = typing || (key === " " && !isPointing && target.matches(PRESSED_BY_SPACE));
    if (isOwnKey || event.ctrlKey || event.metaKey || event.altKey) return;
    const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(key));
    if (!shortcut || shortcut.when?.value === false || (target.closest("dialog") && key !== "p")) return;
    event.preventDefault();
    if (!event.repeat || key in STRIDES) shortcut.run(key);
  });
}

function pickActor(digit: string): void {
  wantedActor.value = actors.value[Number(digit) - 1]?.id ?? wantedActor.value;
}

function stride(key: string): void {
  const hips = theatre?.troupe?.figures.get(selectedId.value ?? "")?.place("hips");
  if (!theatre || !hips) return;
  const [right = 0, nearer = 0] = STRIDES[key] ?? [];
  const way = new Vector3(right, 0, nearer).applyQuaternion(theatre.view.camera.quaternion);
  const { x, z } = hips.add(way.setY(0).setLength(STRIDE_M));
  direct({ cue: "walk", to: [x, z] });
}

export function KeysSheet() {
  return (
    <Sheet title="Keyboard shortcuts" onClose={() => (sheet.value = undefined)}>
      <dl class="keys">
        {SHORTCUTS.map(({ keys, caps = keys.map((key) => key.toUpperCase()), does }) => (
          <div key={does}>
            <dt>{does}</dt>
            <dd>
              {caps.map((cap) => (
                <kbd key={cap}>{cap}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <p class="note">
        Escape leaves a field. Arrow keys move the faders, the mood pad, the timeline and the camera.
      </p>
    </Sheet>
  );
}
