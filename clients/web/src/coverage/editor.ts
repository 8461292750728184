// Decides what the picture should be of. It knows only the past, so it works live as well as on a take.
import type { Vector3 } from "three";
import { heldBy } from "./composing";
import { apartM, type Framing, isSingle, type Player, type Scene, type Shot } from "./scene";
import { Talk, type Turn } from "./talk";

/** The least feeling that each size is for. */
const SIZES: [Framing, number][] = [
  ["tight", 0.8],
  ["close", 0.5],
];
/** Nearer than `intimate`, two share the picture unless feeling is high. Further than `far`, they never do. */
const GAP_M = { intimate: 0.7, shoulder: 2.4, far: 3.2 };
/** Someone is on the move who is this far from where they lately were. */
const MOVE = { metres: 0.33, halfLifeS: 0.6, settleS: 0.4 };
const SILENCE_S = { reaction: 0.35, two: 4, wide: 9 };
/** A listener is shown whose feeling rises by `stir`, or who has heard `longSpeechS` from one picture. */
const REACTION = { stir: 0.15, halfLifeS: 2, afterS: 2.2, longSpeechS: 6.5, lastsS: 2 };
/** After this many lines in singles, a two-shot shows again how they stand. */
const MOST_SINGLE_LINES = 3;

export class Editor {
  readonly talk = new Talk();
  /** Each player's place and feeling, lagging behind. */
  private lately = new Map<string, { hips: Vector3; feeling: number }>();
  private movedS = -Infinity;
  private heardS = -Infinity;
  /** The line in which each pair last shared the picture. */
  private readonly together = new Map<string, number>();
  private reaction: { line: number; sinceS: number } | undefined;

  /** The shots that would do, the best first. `shown` has been on for `heldS`. */
  wishes(scene: Scene, dtS: number, shown: Shot, heldS: number): Shot[] {
    const turn = this.talk.turn(scene);
    const wide: Shot = { framing: "wide", subject: turn?.speaker.id, other: turn?.listener?.id };
    this.watch(scene, dtS, heldBy(wide, scene));
    const silentS = scene.timeS - this.heardS;
    if (!turn || this.isMoving(scene) || silentS > SILENCE_S.wide) return [wide];
    const { speaker, listener } = turn;
    if (!listener) return [...singles(speaker), wide];

    const gapM = apartM(speaker.hips, listener.hips);
    const both: Shot[] = gapM > GAP_M.far ? [wide] : [{ ...wide, framing: "two" }, wide];
    if (this.talk.voices > 1 || silentS > SILENCE_S.two) return both;
    if (this.showsReaction(scene.timeS, turn, shown, heldS)) return [...singles(listener, speaker), ...both];
    // Nobody cuts to a speaker who has just finished.
    if (silentS > 0) return [shown, ...both];
    const isCalm = speaker.feeling < (SIZES[0]?.[1] ?? 0);
    const shares = this.isDueTogether(turn) || (gapM < GAP_M.intimate && isCalm);
    return shares ? [...both, ...singles(speaker, listener)] : [...singles(speaker, listener), ...both];
  }

  isMoving({ timeS }: Scene): boolean {
    return timeS - this.movedS < MOVE.settleS;
  }

  private watch({ players, timeS }: Scene, dtS: number, company: Player[]): void {
    const share = (halfLifeS: number) => 1 - 0.5 ** (dtS / halfLifeS);
    const before = this.lately;
    this.lately = new Map();
    for (const player of players) {
      const { hips, feeling } = player;
      const known = before.get(player.id);
      const lately = known ?? { hips: hips.clone(), feeling };
      lately.hips.lerp(hips, share(MOVE.halfLifeS));
      lately.feeling += (feeling - lately.feeling) * share(REACTION.halfLifeS);
      this.lately.set(player.id, lately);
      const moves = !known || lately.hips.distanceTo(hips) > MOVE.metres;
      if (moves && company.includes(player)) this.movedS = timeS;
    }
    if (this.talk.voices) this.heardS = timeS;
  }

  /** For a pair's first line, and again after a run of singles. */
  private isDueTogether({ speaker, listener }: Turn): boolean {
    const pair = JSON.stringify([speaker.id, listener?.id].sort());
    const { lines } = this.talk;
    const isDue = lines - (this.together.get(pair) ?? -Infinity) > MOST_SINGLE_LINES;
    if (isDue) this.together.set(pair, lines);
    return this.together.get(pair) === lines;
  }

  private showsReaction(timeS: number, { speaker, listener }: Turn, shown: Shot, heldS: number): boolean {
    if (!listener) return false;
    const { lines, voices } = this.talk;
    const hasReacted = this.reaction?.line === lines;
    if (this.reaction && hasReacted && (!voices || timeS - this.reaction.sinceS < REACTION.lastsS))
      return true;
    const stir = listener.feeling - (this.lately.get(listener.id)?.feeling ?? 0);
    const isStirred = stir > REACTION.stir && !hasReacted;
    const hasHadSpeaker = shown.subject === speaker.id && heldS > REACTION.afterS;
    const isDue = voices
      ? hasHadSpeaker && (isStirred || (isSingle(shown) && heldS > REACTION.longSpeechS))
      : isStirred && timeS - this.heardS > SILENCE_S.reaction;
    if (isDue) this.reaction = { line: lines, sinceS: timeS };
    return isDue;
  }
}

/** Closer as feeling rises. */
function singles(subject: Player, other?: Player): Shot[] {
  const gapM = other ? apartM(subject.hips, other.hips) : Infinity;
  const loose = gapM < GAP_M.shoulder ? "over" : "medium";
  const framing = SIZES.find(([, least]) => subject.feeling >= least)?.[0] ?? loose;
  return [framing, "close" as const].map((size) => ({
    framing: size,
    subject: subject.id,
    other: other?.id,
  }));
}
