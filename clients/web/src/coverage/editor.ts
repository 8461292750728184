// Decides what the picture should be of. It knows only the past, so it works live as well as on a take.
import type { Vector3 } from "three";
import { heldBy } from "./composing";
import { apartM, type Framing, isSingle, type Player, type Scene, type Shot } from "./scene";
import type { News, Talk, Turn } from "./talk";

/** The least feeling that each size is for. */
const FEELING = { close: 0.55, tight: 0.85 };
/** The share of an opening feeling that is discounted, and over how many lines that fades. */
const RESERVE = { share: 0.6, lines: 7 };
/** Nearer than `intimate`, two share the picture unless feeling is high. Further than `far`, they never do. */
const GAP_M = { intimate: 0.7, shoulder: 2.4, far: 2.3 };
/** How far from where they lately were is someone on the move, and someone who may be setting off. */
const MOVE = { metres: 0.33, shiftM: 0.17, halfLifeS: 0.6, setOffS: 2, settleS: 0.6 };
const SILENCE_S = { reaction: 0.35, two: 4, wide: 9 };
/** A listener is shown whose feeling rises by `stir`, or who has heard `longSpeechS` from one picture. */
const REACTION = { stir: 0.15, halfLifeS: 2, afterS: 2.2, longSpeechS: 6.5, lastsS: 2 };
/** After this many lines in singles, a two-shot shows again how they stand. */
const MOST_SINGLE_LINES = 3;

export class Editor {
  /** Each player's place and feeling, lagging behind. */
  private lately = new Map<string, { hips: Vector3; feeling: number }>();
  private movedS = -Infinity;
  /** When each walk began. A walker turns before it goes, so this tells sooner than its place does. */
  private readonly setOffS = new Map<string, number>();
  private isShifting = false;
  private heardS = -Infinity;
  /** The line in which each pair last shared the picture. */
  private readonly together = new Map<string, number>();
  /** What each player felt when the talk began, or when they came upon it. */
  private readonly openings = new Map<string, { feeling: number; line: number }>();
  private reaction: { line: number; sinceS: number } | undefined;

  constructor(private readonly talk: Talk) {}

  hear({ event, cue, actor }: News, timeS: number): void {
    if (cue !== "walk" || actor === undefined) return;
    if (event === "cue.started") this.setOffS.set(actor, timeS);
    else this.setOffS.delete(actor);
  }

  /** The shots that would do, the best first. `shown` has been on for `heldS`. */
  wishes(scene: Scene, dtS: number, shown: Shot, heldS: number): Shot[] {
    const turn = this.talk.turn(scene);
    const wide: Shot = { framing: "wide", subject: turn?.speaker.id, other: turn?.listener?.id };
    this.watch(scene, dtS, heldBy(wide, scene));
    const silentS = scene.timeS - this.heardS;
    if (!turn || this.isMoving(scene) || silentS > SILENCE_S.wide) return [wide];
    if (this.isShifting) return [shown, wide];
    const { speaker, listener } = turn;
    if (!listener) return [...this.singles(scene, speaker), wide];

    const gapM = apartM(speaker.hips, listener.hips);
    const two: Shot[] = gapM > GAP_M.far ? [] : [{ ...wide, framing: "two" }];
    const both = [...two, wide];
    if (this.talk.voices > 1 || silentS > SILENCE_S.two) return both;
    if (this.showsReaction(scene.timeS, turn, shown, heldS))
      return [...this.singles(scene, listener, speaker), ...both];
    // Nobody cuts to a speaker who has just finished.
    if (silentS > 0) return [shown, ...both];
    const heat = this.heat(speaker);
    const isDue = this.isDueTogether(turn) && heat < FEELING.tight;
    const shares = isDue || (gapM < GAP_M.intimate && heat < FEELING.close);
    return [...(shares ? two : []), ...this.singles(scene, speaker, listener), ...two, wide];
  }

  isMoving({ timeS }: Scene): boolean {
    return timeS - this.movedS < MOVE.settleS;
  }

  private watch({ players, timeS }: Scene, dtS: number, company: Player[]): void {
    const share = (halfLifeS: number) => 1 - 0.5 ** (dtS / halfLifeS);
    const before = this.lately;
    this.lately = new Map();
    this.isShifting = false;
    for (const player of players) {
      const { hips, feeling } = player;
      const known = before.get(player.id);
      const lately = known ?? { hips: hips.clone(), feeling };
      lately.hips.lerp(hips, share(MOVE.halfLifeS));
      lately.feeling += (feeling - lately.feeling) * share(REACTION.halfLifeS);
      this.lately.set(player.id, lately);
      if (this.talk.voices && !this.openings.has(player.id))
        this.openings.set(player.id, { feeling, line: this.talk.lines });
      if (!company.includes(player)) continue;
      const goneM = lately.hips.distanceTo(hips);
      if (!known || goneM > MOVE.metres) this.movedS = timeS;
      const isSettingOff = timeS - (this.setOffS.get(player.id) ?? -Infinity) < MOVE.setOffS;
      this.isShifting ||= isSettingOff || goneM > MOVE.shiftM;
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
    if (this.reaction && hasReacted && timeS - this.reaction.sinceS < REACTION.lastsS) return true;
    const stir = listener.feeling - (this.lately.get(listener.id)?.feeling ?? 0);
    const isStirred = stir > REACTION.stir && !hasReacted;
    const hasHadSpeaker = shown.subject === speaker.id && heldS > REACTION.afterS;
    const isDue = voices
      ? hasHadSpeaker && (isStirred || (isSingle(shown) && heldS > REACTION.longSpeechS))
      : isStirred && timeS - this.heardS > SILENCE_S.reaction;
    if (isDue) this.reaction = { line: lines, sinceS: timeS };
    return isDue;
  }

  /** Closer as feeling rises. */
  private singles({ aspect }: Scene, subject: Player, other?: Player): Shot[] {
    const towards = other?.eyes.clone().sub(subject.eyes);
    const hasShoulder =
      aspect >= 1 && towards && towards.length() < GAP_M.shoulder && towards.dot(subject.ahead) > 0;
    const heat = this.heat(subject);
    const size = (["tight", "close"] as const).find((close) => heat >= FEELING[close]);
    const framings: Framing[] = [size ?? (hasShoulder ? "over" : "medium"), "close"];
    return framings.map((framing) => ({ framing, subject: subject.id, other: other?.id }));
  }

  /** What a player came in feeling counts for less at first, or a heated scene would have nowhere to go. */
  private heat({ id, feeling }: Player): number {
    const opening = this.openings.get(id) ?? { feeling, line: this.talk.lines };
    const fading = Math.max(0, 1 - (this.talk.lines - opening.line) / RESERVE.lines);
    return feeling - RESERVE.share * opening.feeling * fading;
  }
}
