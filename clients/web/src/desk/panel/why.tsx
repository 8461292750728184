import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type ActorDetail, actorPath } from "../../net/api";
import { polled } from "../../state/polled";

const ASK_EVERY_MS = 500;

interface Props {
  actor: ActorDetail;
  /** An emotion or an action. Without it, whatever the actor is doing. */
  about?: string;
  label?: string;
  children: ComponentChildren;
}

/** A row that can be asked for the chain back to its cause. */
export function Explained({ actor, about, label = about, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  const path = `${actorPath(actor.id)}/why${about ? `?about=${encodeURIComponent(about)}` : ""}`;
  return (
    <>
      <div class="gauge">
        {children}

        <button
          type="button"
          class="link"
          aria-label={`Why? (${label})`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Why?
        </button>
      </div>
      {isOpen && <Because path={path} />}
    </>
  );
}

function Because({ path }: { path: string }) {
  const why = useMemo(() => polled<{ because: string[] }>(() => path, ASK_EVERY_MS), [path]);
  const sentences = why.value?.because ?? [];
  return (
    <ol class="because">
      {(why.refusal ? [why.refusal] : sentences).map((sentence, place) => (
        <li key={place}>{sentence}</li>
      ))}
    </ol>
  );
}
