import { signal } from "@preact/signals";

/** A notice stays for as long as it takes to read twice. */
const SHOWN_MS = { least: 6000, perCharacter: 80 };

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run(): void };
}

/** The latest only, so that a flood of errors cannot cover the stage. */
export const notice = signal<Notice>();
let timer: number | undefined;

export function tell(news: Notice): void {
  notice.value = news;
  clearTimeout(timer);
  timer = setTimeout(dismiss, SHOWN_MS.least + SHOWN_MS.perCharacter * news.text.length);
}

export function dismiss(): void {
  notice.value = undefined;
}

export function warn(error: string | Error): undefined {
  tell({ text: typeof error === "string" ? error : error.message, isError: true });
}
