import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Note } from "../../net/script";
import { removeNote } from "../../state/rehearsal";
import { current, notes, type Passage, passages, picked, script, scriptState } from "../../state/script";
import { canDirect, control, isLive } from "../../state/server";
import { Button } from "../widgets/buttons";
import { CLICK } from "../words";
import { Compare } from "./compare";
import { Controls } from "./controls";

/** After the user has scrolled, the script stays where they put it for this long. */
const LEFT_ALONE_MS = 4000;

export function Script() {
  const lost = notes.value?.notes.filter(({ number }) => number === null) ?? [];
  return (
    <section class="script" aria-label="Script">
      <header class="heading">
        <h2 dir="auto">{script.value?.title || "Script"}</h2>
        {isLive.value && <Running />}
      </header>
      {notes.refusal && (
        <p class="problem" role="alert">
          The notes cannot be read. {notes.refusal}
        </p>
      )}
      <Pages>
        {lost.length > 0 && (
          <li class="lost">
            <small>Notes whose lines are no longer in the script</small>
            <Margin notes={lost} />
          </li>
        )}
      </Pages>
      <Compare>{CLICK} a line to give a note, or to retake from it.</Compare>
    </section>
  );
}

function Running() {
  const [label, icon, cue] = (
    {
      running: ["Hold", "pause", { cue: "hold" }],
      held: ["Go", "play", { cue: "go" }],
      ended: ["Again", "loop", { cue: "jump", scene: 1 }],
    } as const
  )[scriptState.value ?? "held"];
  return (
    <Button
      look={label === "Go" ? "primary" : undefined}
      icon={icon}
      disabled={!canDirect.value}
      onClick={() => control(cue)}
    >
      {label}
    </Button>
  );
}

function Pages({ children }: { children: ComponentChildren }) {
  const list = useRef<HTMLOListElement>(null);
  const scrolledAtMs = useRef(-Infinity);
  const [all, lit] = [passages.value, current.value];
  // A feature has thousands, so each redraws itself.
  const rows = useMemo(() => all.map((passage) => <Row key={passage.line} passage={passage} />), [all]);

  useEffect(() => {
    const [box, row] = [list.current, list.current?.querySelector<HTMLElement>("[aria-current=true]")];
    const isInUse = box?.querySelector(".controls:hover, input:focus");
    if (!box || !row || isInUse || performance.now() - scrolledAtMs.current < LEFT_ALONE_MS) return;
    box.scrollTo({ top: row.offsetTop - Math.max(0, box.clientHeight - row.offsetHeight) / 3 });
  }, [lit]);

  const leaveAlone = () => (scrolledAtMs.current = performance.now());
  return (
    <ol ref={list} class="pages" onWheel={leaveAlone} onTouchMove={leaveAlone}>
      {children}
      {rows}
    </ol>
  );
}

function Row({ passage }: { passage: Passage }) {
  const isLit = useComputed(() => current.value?.line === passage.line).value;
  const isPicked = useComputed(() => picked.value === passage.line).value;
  const words = useRef<HTMLButtonElement>(null);

  function pick(): void {
    words.current?.focus(); // which Safari does not do for a click
    picked.value = isPicked ? undefined : passage.line;
  }

  // A line that was clicked is ready for its note. One that A or B picked leaves the focus alone.
  useLayoutEffect(() => {
    if (document.activeElement === words.current)
      words.current?.parentElement?.querySelector("input")?.focus();
  }, [isPicked]);

  return (
    <li aria-current={isLit} class={isPicked ? "picked" : undefined}>
      <button ref={words} type="button" class="words" aria-expanded={isPicked} onClick={pick}>
        <small>{passage.number}</small>
        {passage.lines.map(({ kind, text }, index) => (
          <span key={index} data-kind={kind} dir="auto">
            {text}
          </span>
        ))}
      </button>
      {passage.number && <NotesOn passage={passage} />}
      {passage.remarks.map(({ text, why }) => (
        <p key={text} class="remark">
          Not understood: <q dir="auto">{text}</q> {isPicked && why}
        </p>
      ))}
      {isPicked && <Controls passage={passage} />}
    </li>
  );
}

function NotesOn({ passage }: { passage: Passage }) {
  // Of the writer's own, some stand in the script already, or among what was not understood.
  const isNew = ({ id, text, problem }: Note) =>
    id || !(problem || passage.lines.some((line) => line.text === text));
  // As text, so that an answer which changes nothing redraws nothing.
  const own = useComputed(() =>
    JSON.stringify(notes.value?.notes.filter((note) => note.number === passage.number && isNew(note)) ?? []),
  );
  return own.value === "[]" ? null : <Margin notes={JSON.parse(own.value)} />;
}

function Margin({ notes }: { notes: Note[] }) {
  return (
    <ul class="margin" aria-label="Notes">
      {notes.map(({ id, text, problem }) => (
        <li key={id ?? text}>
          <span dir="auto" class={problem ? "problem" : undefined} title={problem ?? undefined}>
            {text}
          </span>
          {id && (
            <Button
              look="plain"
              icon="close"
              label={`Remove the note: ${text}`}
              onClick={() => removeNote(id)}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
