import type { ComponentChildren } from "preact";
import { selected } from "../../state/stage";

/** Says whom a panel directs. */
export function ActorHeading({ children }: { children?: ComponentChildren }) {
  return (
    <header class="heading">
      <h2 dir="auto">{selected.value?.name}</h2>
      {children}
    </header>
  );
}
