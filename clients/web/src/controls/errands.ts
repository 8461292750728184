import type { Picked } from "../live/picking";
import type { Direction } from "../net/wire";

/** What a double click on something asks of the selected actor. */
export function errandTo(picked: Picked): Direction | undefined {
  if ("actorId" in picked) return undefined;
  if ("floor" in picked) return { cue: "walk", to: [picked.floor.x, picked.floor.z] };
  const { kind, id } = picked.thing;
  if (kind === "seat") return { cue: "sit", on: id };
  return kind === "prop" ? { cue: "take", prop: id } : { cue: "walk", to: id };
}
