// What is open.
import { signal } from "@preact/signals";
import type { Vector2Tuple } from "three";
import type { Actor } from "../net/wire";
import type { Thing } from "../thing";

export type TabName = "Script" | "Feel" | "Act" | "Mind" | "Takes" | "Setup";

/** While the wanted one is not offered, the first stands in. */
export const tab = signal<TabName>("Script");
export const panelOpen = signal(true);
export const closeUp = signal(false);
export const covered = signal(false);
export const sheet = signal<"add" | "keys">();
/** What the selected actor can do with someone or something, offered at a point of the window. */
export const menu = signal<{ about: Actor | Thing; at: Vector2Tuple }>();

const WIDE = matchMedia("(min-width: 1200px) and (orientation: landscape)");
/** Whether the script fits beside the stage and the panel. */
export const isWide = signal(WIDE.matches);
WIDE.onchange = () => (isWide.value = WIDE.matches);
