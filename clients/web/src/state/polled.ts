import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { get } from "../net/server";
import { connection } from "./stage";

export interface Polled<Answer> {
  /** The last answer from the present path. */
  readonly value: Answer | undefined;
  refresh(): void;
}

/**
 * Keeps an answer of the server fresh, for as long as something shows it and the page is connected.
 * `path` may read signals. Without `everyMs` it asks once for each connection.
 */
export function polled<Answer>(path: () => string | undefined, everyMs?: number): Polled<Answer> {
  const wanted: ReadonlySignal<string | undefined> = computed(path);
  const [watched, refreshes] = [signal(false), signal(0)];
  const latest = signal<{ path: string; answer: Answer } | undefined>(undefined, {
    watched: () => queueMicrotask(() => (watched.value = true)),
    unwatched: () => queueMicrotask(() => (watched.value = false)),
  });

  effect(() => {
    const path = wanted.value;
    void refreshes.value;
    if (!watched.value || !connection.hello.value || path === undefined) return;
    let [timer, stopped] = [0, false];
    const ask = async () => {
      // The socket tells of a lost server, and of an actor who has just left.
      const answer = await get<Answer>(path).catch(() => undefined);
      if (stopped) return;
      if (answer !== undefined) latest.value = { path, answer };
      if (everyMs) timer = setTimeout(ask, everyMs);
    };
    void ask();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  });

  return {
    get value() {
      return latest.value?.path === wanted.value ? latest.value?.answer : undefined;
    },
    refresh: () => refreshes.value++,
  };
}
