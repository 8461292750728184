import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

const DOUBLE_PRESS_MS = 500;

interface Props {
  class?: string;
  onSubmit(): unknown;
  children: ComponentChildren;
}

/** It submits once for a double or held Enter, and not again until its work is done, unless it is edited. */
export function Form({ onSubmit, ...rest }: Props) {
  const last = useRef({ atMs: -Infinity, isUnderWay: false });

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const own = last.current;
    const isRepeat = own.isUnderWay || event.timeStamp - own.atMs < DOUBLE_PRESS_MS;
    own.atMs = event.timeStamp;
    if (isRepeat) return;
    own.isUnderWay = true;
    try {
      await onSubmit();
    } finally {
      own.isUnderWay = false;
    }
  }

  const startAfresh = () => (last.current = { atMs: -Infinity, isUnderWay: false });
  return <form onSubmit={submit} onInput={startAfresh} {...rest} />;
}
