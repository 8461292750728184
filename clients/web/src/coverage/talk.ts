// Who is speaking to whom, from the stage's events.
import { apartM, type Player, playerOf, type Scene } from "./scene";

/** Any event of the stage. */
export interface News {
  event: string;
  actor?: string;
  to?: unknown;
  cue?: string;
}

/** When guessing who is spoken to, being straight ahead is worth this much nearness. */
const AHEAD_WORTH_M = 2;

export interface Turn {
  speaker: Player;
  listener?: Player;
}

export class Talk {
  /** How many lines have begun. */
  lines = 0;
  /** In the order in which they began. */
  private readonly speaking = new Set<string>();
  private latest: { speaker: string; to: unknown } | undefined;

  get voices(): number {
    return this.speaking.size;
  }

  hear({ event, actor, to }: News): void {
    if (actor === undefined) return;
    // A word is all that tells of a line which began before the page opened, or before a seek.
    if (event === "speech.started" || (event === "speech.word" && !this.speaking.has(actor))) {
      this.speaking.add(actor);
      this.latest = { speaker: actor, to };
      this.lines++;
    } else if (event === "speech.finished" || event === "speech.cancelled") {
      this.speaking.delete(actor);
      const goesOn = [...this.speaking].at(-1);
      if (goesOn && actor === this.latest?.speaker) this.latest = { speaker: goesOn, to: actor };
    }
  }

  /** The line under way, or else the last. A voice from off stage is played on whoever it is for. */
  turn(scene: Scene): Turn | undefined {
    if (!this.latest) return undefined;
    const { to } = this.latest;
    const hearer = this.voices ? scene.players.find(({ id }) => id === to) : undefined;
    const speaker = playerOf(scene, this.latest.speaker) ?? hearer;
    if (!speaker) return undefined;
    const others = scene.players.filter((player) => player !== speaker);
    const remoteness = ({ eyes }: Player) =>
      apartM(eyes, speaker.eyes) -
      AHEAD_WORTH_M * eyes.clone().sub(speaker.eyes).normalize().dot(speaker.ahead);
    const listener =
      others.find(({ id }) => id === to) ?? others.sort((a, b) => remoteness(a) - remoteness(b))[0];
    // A guess is kept for the line, or the line of action would follow each turn of the head.
    this.latest = { speaker: speaker.id, to: listener?.id };
    return { speaker, listener };
  }
}
