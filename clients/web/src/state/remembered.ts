import { effect, type Signal, signal } from "@preact/signals";

/** A setting that outlasts the page, where the browser allows that. It is empty until it is first set. */
export function remembered(name: string): Signal<string> {
  const key = `offbook.${name}`;
  const setting = signal("");
  try {
    setting.value = localStorage.getItem(key) ?? "";
    effect(() => localStorage.setItem(key, setting.value));
  } catch {
    // Storage throws when the user has blocked cookies.
  }
  return setting;
}
