import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  title: string;
  /** Beside the title. */
  extra?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, extra, children }: Props) {
  return (
    <section>
      <header>
        <h3>{title}</h3>
        {extra}
      </header>
      {children}
    </section>
  );
}

/** What is folded away is not drawn, and so asks nothing of the server. */
export function Fold({ title, children }: Omit<Props, "extra">) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  );
}
