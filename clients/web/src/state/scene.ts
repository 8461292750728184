// A short exchange to try things with. Each line waits for the one before, so any other line or a hush ends it.
import type { Cue } from "../net/wire";
import { actors, connection } from "./stage";

/** For any two actors, in turn. */
const LINES = [
  "[happy] Don't look now, but I think we have an *audience*!",
  "[afraid] An audience? But nobody gave me my *lines*!",
  "[proud] We don't *need* lines. [beat] They type, and we *feel* it.",
  "[relief] Oh. [beat] [happy] Then I hope they type something *kind*.",
];

let toSay: Cue[] = [];
let awaited: Cue | undefined;

export function playScene(): void {
  const pair = actors.value.slice(0, 2).map(({ id }) => id);
  const run = Date.now();
  toSay = LINES.map((text, turn) => {
    const [actor, to] = turn % 2 ? pair.toReversed() : pair;
    return { cue: "say", id: `scene ${run}.${turn}`, actor, to, text };
  });
  hushAll();
  sayNext();
}

export function hushAll(): void {
  awaited = undefined;
  if (actors.value.length) connection.send(actors.value.map(({ id }) => ({ cue: "hush", actor: id })));
}

function sayNext(): void {
  awaited = toSay.shift();
  if (awaited) connection.send(awaited);
}

connection.listen({
  event(event) {
    if (event.event === "speech.finished" && awaited && event.id === awaited.id) sayNext();
    else if (event.event === "speech.started" && event.id !== awaited?.id) awaited = undefined;
  },
});
