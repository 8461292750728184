import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type ActorDetail, actorPath } from "../../net/api";
import { get } from "../../net/server";
import { warn } from "../../state/notices";

interface Props {
  actor: ActorDetail;
  /** An emotion or an action. Without it, whatever the actor is doing. */
  about?: string;
  label?: string;
  children: ComponentChildren;
}

/** A row that can be asked for the chain back to its cause. */
export function Explained({ actor, about, label = about, children }: Props) {
  const [because, setBecause] = useState<string[]>();

  async function toggle(): Promise<void> {
    const path = `${actorPath(actor.id)}/why${about ? `?about=${encodeURIComponent(about)}` : ""}`;
    setBecause(because ? undefined : (await get<{ because: string[] }>(path).catch(warn))?.because);
  }

  return (
    <>
      <div class="gauge">
        {children}

        <button
          type="button"
          class="link"
          aria-label={`Why? (${label})`}
          aria-expanded={because !== undefined}
          onClick={toggle}
        >
          Why?
        </button>
      </div>
      {because && (
        <ol class="because">
          {because.map((sentence) => (
            <li key={sentence}>{sentence}</li>
          ))}
        </ol>
      )}
    </>
  );
}
