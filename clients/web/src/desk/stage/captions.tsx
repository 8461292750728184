import { soundtrack } from "../../state/picture";
import { nameOf } from "../../state/stage";

export function Captions() {
  return (
    <section id="captions" aria-label="Captions">
      {soundtrack.captions.shown.value.map(({ actorId, words }) => (
        <p key={actorId}>
          <b dir="auto">{nameOf(actorId)}</b>
          <q dir="auto">
            {words.map(({ text, spaced, current }, place) => (
              <span key={place} class={current ? "current" : undefined}>
                {spaced ? `${text} ` : text}
              </span>
            ))}
          </q>
        </p>
      ))}
    </section>
  );
}
