import { signal } from "@preact/signals";
import type { Clip, Word } from "../net/wire";

/** A portion ends where it must, or from `atStop` and `atComma` characters on, where it reads best. */
const CHARACTERS = { most: 84, atComma: 44, atStop: 12 };
const LONG_PAUSE_S = 1.2;
const SHOWN_S = { before: 0.05, after: 0.7 };
const MOST_SPEAKERS = 4;
const STOP = /[.!?…。！？؟।]\p{P}*$/u;
const COMMA = /[,;:—–，、；：،]\p{P}*$/u;
/** Scripts with such marks put no space after them. */
const WIDE_MARK = /[。！？，、；：]$/;
/** Lets a long run of a script without spaces be cut into portions. */
const MOST_CHARACTERS = new RegExp(`.{1,${CHARACTERS.most / 2}}`, "gsu");

interface Portion {
  clip: Clip;
  words: Word[];
  startS: number;
  endS: number;
}

export interface Caption {
  actorId: string;
  words: { text: string; spaced: boolean; current: boolean }[];
}

/** What each actor is saying, a portion at a time, with the word that is being spoken marked. */
export class Captions {
  readonly shown = signal<Caption[]>([]);
  private portions: Portion[] = [];

  add(clip: Clip): void {
    for (const words of inPortions(clip.words.filter(({ text }) => text).flatMap(cutShort))) {
      this.portions.push({ clip, words, startS: words[0]?.start ?? 0, endS: words.at(-1)?.end ?? 0 });
    }
  }

  /** Drops those of one utterance, or all. */
  clear(utterance?: string): void {
    this.portions = this.portions.filter(({ clip }) => utterance && clip.utterance !== utterance);
  }

  show(heardS: number): void {
    this.portions = this.portions.filter(({ endS }) => heardS < endS + SHOWN_S.after);
    const begun = this.portions.filter(({ startS }) => heardS > startS - SHOWN_S.before);
    const latestOfEach = new Map(begun.map((portion) => [portion.clip.actor, portion]));
    const due = [...latestOfEach.values()].slice(-MOST_SPEAKERS).map((portion) => caption(portion, heardS));
    if (JSON.stringify(due) !== JSON.stringify(this.shown.value)) this.shown.value = due;
  }
}

function caption({ clip, words, endS }: Portion, heardS: number): Caption {
  const current = heardS < endS ? words.findLast(({ start }) => start <= heardS) : undefined;
  return {
    actorId: clip.actor,
    words: words.map((word) => ({
      text: word.text,
      spaced: !WIDE_MARK.test(word.text),
      current: word === current,
    })),
  };
}

function cutShort(word: Word): Word[] {
  const parts = word.text.match(MOST_CHARACTERS) ?? [];
  const at = (index: number) => word.start + ((word.end - word.start) * index) / parts.length;
  return parts.map((text, index) => ({ text, start: at(index), end: at(index + 1) }));
}

function inPortions(words: Word[]): Word[][] {
  const portions: Word[][] = [];
  for (const word of words) {
    const portion = portions.at(-1);
    if (portion && !endsBefore(portion, word)) portion.push(word);
    else portions.push([word]);
  }
  return portions;
}

function endsBefore(portion: Word[], next: Word): boolean {
  const { text, end } = portion.at(-1) ?? next;
  const length = portion.reduce((sum, word) => sum + word.text.length + 1, 0);
  return (
    length + next.text.length > CHARACTERS.most ||
    next.start - end > LONG_PAUSE_S ||
    (length > CHARACTERS.atStop && STOP.test(text)) ||
    (length > CHARACTERS.atComma && COMMA.test(text))
  );
}
