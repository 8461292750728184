import { useEffect, useRef, useState } from "preact/hooks";
import { giveNote, judge, retake, retaking, watch } from "../../state/rehearsal";
import { type Passage, passages, playFrom } from "../../state/script";
import { reviewed } from "../../state/server";
import { nameOf } from "../../state/stage";
import { Button } from "../widgets/buttons";
import { Form } from "../widgets/form";

/** What can be done with the picked passage. Only a speech takes notes. */
export function Controls({ passage }: { passage: Passage }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => void box.current?.parentElement?.scrollIntoView({ block: "nearest" }), []);
  const [{ number }, take] = [passage, reviewed.value?.name];
  return (
    <div ref={box} class="controls">
      {number && <NoteField number={number} />}
      <div class="chips">
        <Button icon="play" onClick={() => (take ? watch(take, passage) : playFrom(passage))}>
          Play from here
        </Button>
        {number && (
          <>
            <Button
              icon="like"
              label="Like"
              tip="More of these gestures"
              onClick={() => judge(number, "like")}
            />
            <Button
              icon="dislike"
              label="Dislike"
              tip="Fewer of these gestures"
              onClick={() => judge(number, "dislike")}
            />
          </>
        )}
      </div>
      {number && <Retake passage={passage} />}
    </div>
  );
}

function NoteField({ number }: { number: number }) {
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [problem, setProblem] = useState("");

  async function give(): Promise<void> {
    field.current?.focus();
    if (!text.trim()) return;
    try {
      await giveNote(number, text);
      setText((typed) => (typed === text ? "" : typed));
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  }

  return (
    <Form onSubmit={give}>
      <input
        ref={field}
        type="text"
        value={text}
        dir="auto"
        autocomplete="off"
        enterkeyhint="send"
        aria-label={`A note on line ${number}`}
        placeholder="Smaller, wait, hide it…"
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit">Note</button>
      {problem && (
        <small class="problem" role="alert">
          {problem}
        </small>
      )}
    </Form>
  );
}

function Retake({ passage }: { passage: Passage }) {
  const [locked, setLocked] = useState<string[]>([]);
  const toggle = (id: string) =>
    setLocked(locked.includes(id) ? locked.filter((own) => own !== id) : [...locked, id]);
  if (retaking.progress.value !== undefined)
    return <progress aria-label="Retaking" value={retaking.progress.value} />;
  return (
    <div class="chips">
      <Button
        tip="Make a new take, with the notes, from this line on"
        onClick={() => retake(passage, locked)}
      >
        Retake
      </Button>
      {othersInScene(passage).map((id) => (
        <Button
          key={id}
          look="plain"
          icon={locked.includes(id) ? "locked" : "unlocked"}
          label={`Lock ${nameOf(id)}`}
          tip={`Keep ${nameOf(id)}'s performance as it was`}
          pressed={locked.includes(id)}
          onClick={() => toggle(id)}
        >
          {nameOf(id)}
        </Button>
      ))}
    </div>
  );
}

/** Those who speak in its scene, but for its own speaker. */
function othersInScene({ line, speaker }: Passage): string[] {
  const all = passages.value;
  const headings = all.filter(({ lines }) => lines[0]?.kind === "heading").map((heading) => heading.line);
  const [start, end] = [
    headings.findLast((at) => at <= line) ?? 0,
    headings.find((at) => at > line) ?? Infinity,
  ];
  const speakers = all.flatMap((other) =>
    other.speaker && other.line >= start && other.line < end ? [other.speaker] : [],
  );
  return [...new Set(speakers)].filter((id) => id !== speaker);
}
