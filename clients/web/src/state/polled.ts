import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { get, Refusal } from "../net/server";
import { connection } from "./stage";

export interface Polled<Answer> {
  /** The last answer from the present path. */
  readonly value: Answer | undefined;
  /** Why the server now refuses to answer, if it does. */
  readonly refusal: string | undefined;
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
  const refusal = signal<string>();

  effect(() => {
    const path = wanted.value;
    void refreshes.value;
    if (!watched.value || !connection.hello.value || path === undefined) return;
    let [timer, stopped] = [0, false];
    const ask = async () => {
      const answer = await get<Answer>(path).catch((error: Error) => error);
      if (stopped) return;
      // The socket tells of a lost server.
      refusal.value = answer instanceof Refusal ? answer.message : undefined;
      if (!(answer instanceof Error)) latest.value = { path, answer };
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
    get refusal() {
      return refusal.value;
    },
    refresh: () => refreshes.value++,
  };
}
