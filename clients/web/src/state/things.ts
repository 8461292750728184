// What can be put on the set, and what an actor can do with it.
import { signal } from "@preact/signals";
import { MathUtils, Quaternion, Vector3 } from "three";
import type { ActorDetail } from "../net/api";
import type { Actor, Cue } from "../net/wire";
import type { Thing } from "../thing";
import { actors, connection, send, things } from "./stage";

export interface Offer {
  label: string;
  cue: Cue;
}

/** The shapes that each kind's cue takes. A mark has none to choose. */
export const SHAPES: Record<string, string[]> = {
  mark: ["mark"],
  seat: ["chair", "stool", "bar_stool", "bench", "sofa", "bed", "seesaw"],
  obstacle: ["table", "counter", "cupboard", "door", "box", "machine", "vending"],
  prop: ["cup", "bottle", "can", "snack", "camera", "ball", "book", "box", "crate", "broom", "pole"],
};

const SAT_AGAINST = ["box", "counter"];
const LEANT_ON = ["table", ...SAT_AGAINST];
const SWUNG = ["door", "cupboard"];

const TOUCHES = {
  handshake: "Shake hands with",
  high_five: "High-five",
  shoulder: "Touch the shoulder of",
  hug: "Hug",
  kiss: "Kiss",
  hold_hands: "Hold hands with",
  help_up: "Help up",
  grab: "Grab",
  push: "Push",
  slap: "Slap",
};

const DRINK = { label: "Drink from", cue: "drink" };
const EAT = { label: "Eat from", cue: "eat" };
/** What a shape is for, beyond what all of its kind are. Each cue takes it as its `target`. */
const PURPOSES: Record<string, { label: string; cue: string }[]> = {
  cup: [DRINK],
  bottle: [DRINK],
  can: [DRINK],
  snack: [{ ...EAT, label: "Eat" }],
  vending: [DRINK, EAT],
  machine: [{ label: "Play", cue: "operate" }],
};

/** A thing that waits for a click to say where it goes. */
export const placing = signal<{ kind: string; name: string; shape?: string }>();

export function startPlacing(kind: string, shape: string): void {
  const taken = new Set([...actors.value, ...things.value].map(({ id }) => id));
  let name = shape;
  for (let number = 2; taken.has(name); number++) name = `${shape}_${number}`;
  placing.value = { kind, name, shape: kind === "mark" ? undefined : shape };
}

/** A prop comes to rest on whatever is there. With `clear`, anything else makes way for what is there. */
export function placeAt({ x, z }: Vector3, clear: boolean): void {
  if (!placing.value) return;
  const { kind, ...fields } = placing.value;
  send({ cue: kind, ...fields, position: [x, z], clear: kind === "prop" ? undefined : clear });
  placing.value = undefined;
}

/** By degrees to its own left, where it stands. */
export function turn({ id, kind, shape }: Thing, degrees: number): void {
  const place = connection.frame?.place(things.value.findIndex((thing) => thing.id === id));
  if (!place) return;
  const { x, y, z } = new Vector3().fromArray(place.position);
  const ahead = new Vector3(0, 0, 1).applyQuaternion(new Quaternion().fromArray(place.rotation));
  const facing = Math.round(MathUtils.radToDeg(Math.atan2(ahead.x, ahead.z))) + degrees;
  // A prop may be in a hand, and a seesaw tilted, so their heights are not where they belong.
  send({ cue: kind, name: id, position: kind === "prop" || shape === "seesaw" ? [x, z] : [x, y, z], facing });
}

/** The likeliest first. */
export function offersOf(about: Actor | Thing, actor: ActorDetail | undefined): Offer[] {
  const { id } = about;
  const held = Object.values(actor?.holding ?? {});
  const uses =
    "kind" in about ? [...usesOf(about, held, actor?.seat === id), ...purposesOf(about)] : meetings(id, held);
  const look = { label: "Look at", cue: { cue: "look", target: id } };
  if (held.includes(id)) return [...uses, look];
  return [
    ...uses,
    ...held.map((prop) => ({ label: `Throw the ${prop}`, cue: { cue: "throw", target: id, prop } })),
    { label: "Walk to", cue: { cue: "walk", to: id } },
    { label: "Run to", cue: { cue: "run", to: id } },
    look,
    { label: "Point at", cue: { cue: "point", target: id } },
  ];
}

function purposesOf({ id, shape }: Thing): Offer[] {
  return (PURPOSES[shape] ?? []).map(({ label, cue }) => ({ label, cue: { cue, target: id } }));
}

function usesOf({ id, kind, shape }: Thing, held: string[], seated: boolean): Offer[] {
  if (shape === "seesaw" && !seated) return [{ label: "Ride", cue: { cue: "ride", on: id } }];
  switch (kind) {
    case "seat":
      return [
        seated
          ? { label: "Stand up", cue: { cue: "stand" } }
          : { label: "Sit on", cue: { cue: "sit", on: id } },
        ...(shape === "bed" ? [{ label: "Lie on", cue: { cue: "lie", on: id } }] : []),
      ];
    case "prop":
      return [
        ...(held.includes(id)
          ? [
              { label: "Put down", cue: { cue: "put", prop: id } },
              { label: "Drop", cue: { cue: "drop", prop: id } },
            ]
          : [{ label: "Take", cue: { cue: "take", prop: id } }]),
        ...held
          .filter((prop) => shape === "cup" && prop !== id)
          .map((prop) => ({ label: `Pour from the ${prop}`, cue: { cue: "pour", into: id, prop } })),
      ];
    default:
      return [
        ...(SWUNG.includes(shape)
          ? [
              { label: "Open", cue: { cue: "open", thing: id } },
              { label: "Close", cue: { cue: "close", thing: id } },
            ]
          : []),
        ...held.map((prop) => ({ label: `Put the ${prop} here`, cue: { cue: "put", on: id, prop } })),
        ...(LEANT_ON.includes(shape)
          ? [
              { label: "Lean on", cue: { cue: "lean", on: id } },
              { label: "Strike", cue: { cue: "strike", on: id } },
            ]
          : []),
        ...(SAT_AGAINST.includes(shape)
          ? [{ label: "Sit against", cue: { cue: "sit", on: "floor", against: id } }]
          : []),
      ];
  }
}

function meetings(other: string, held: string[]): Offer[] {
  return [
    ...held.map((prop) => ({ label: `Give the ${prop}`, cue: { cue: "give", to: other, prop } })),
    ...Object.entries(TOUCHES).map(([how, label]) => ({ label, cue: { cue: "touch", to: other, how } })),
    { label: "Follow", cue: { cue: "walk", to: other, follow: true } },
    { label: "Flee from", cue: { cue: "flee", target: other } },
  ];
}
