import { byId, create } from "../controls/dom";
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

/** What each actor is saying, a portion at a time, with the word that is being spoken marked. */
export class Captions {
  private portions: Portion[] = [];
  private shown = new Map<Portion, HTMLElement>();
  private readonly box = byId("captions", HTMLElement);

  constructor(private readonly nameOf: (actorId: string) => string) {}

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
    const due = [...latestOfEach.values()].slice(-MOST_SPEAKERS);
    if (due.length !== this.shown.size || due.some((portion) => !this.shown.has(portion))) {
      this.shown = new Map(due.map((portion) => [portion, this.shown.get(portion) ?? this.write(portion)]));
      this.box.replaceChildren(...this.shown.values());
    }
    for (const [{ words, endS }, line] of this.shown) {
      const current = heardS < endS ? words.findLastIndex(({ start }) => start <= heardS) : -1;
      for (const [index, word] of line.querySelectorAll("span").entries()) {
        word.classList.toggle("current", index === current);
      }
    }
  }

  private write({ clip, words }: Portion): HTMLElement {
    const text = create("q", { dir: "auto" });
    for (const word of words) {
      text.append(create("span", { textContent: word.text }), WIDE_MARK.test(word.text) ? "" : " ");
    }
    const line = create("p");
    line.append(create("b", { textContent: this.nameOf(clip.actor), dir: "auto" }), text);
    return line;
  }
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
