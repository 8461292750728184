// What is open.
import { signal } from "@preact/signals";
import type { Vector2Tuple } from "three";
import type { Actor } from "../net/wire";
import type { Thing } from "../thing";

export type TabName = "Feel" | "Act" | "Mind" | "Takes" | "Setup";

export const tab = signal<TabName>("Feel");
export const panelOpen = signal(true);
export const closeUp = signal(false);
export const covered = signal(false);
export const sheet = signal<"add" | "keys">();
/** What the selected actor can do with someone or something, offered at a point of the window. */
export const menu = signal<{ about: Actor | Thing; at: Vector2Tuple }>();
