// Automatic coverage: events and scenes go in, and a camera comes out. The desk and the studio both use it.
import { MathUtils } from "three";
import { type Angle, cameraOn, type Field, fieldOf, heldBy } from "./composing";
import { Editor } from "./editor";
import { type Continuity, place } from "./placing";
import { type Camera, isSingle, playerOf, type Scene, type Shot, turnBetween } from "./scene";
import { hiddenShare } from "./sightlines";
import { type News, Talk } from "./talk";

const SHORTEST_S = { shot: 1.5, establishing: 2.5 };
const DECIDES_EVERY_S = 0.09;
const HALF_LIFE_S = { pan: 0.22, pushIn: 1.2, drawBack: 0.25, slide: 0.2 };
/** The camera holds still until the picture is off by this share of its height. */
const SLACK = 0.035;
const SHOULDER_SLACK = MathUtils.degToRad(4);
const CLOSENESS = ["medium", "close", "tight"];

/** A shot while it is on. */
interface Setup {
  shot: Shot;
  /** Counts the cuts. */
  number: number;
  sinceS: number;
  shortestS: number;
  angle: Angle;
  /** What `angle` is sliding to. */
  wanted: Angle;
  field: Field;
}

export interface Covered extends Camera, Shot {
  /** It changes at each cut. */
  number: number;
}

export class Coverage {
  private readonly talk = new Talk();
  private editor = new Editor(this.talk);
  private setup: Setup | undefined;
  private master: Continuity["master"];
  private cuts = 0;
  private timeS = 0;
  private decidedS = 0;

  hear(news: News): void {
    this.talk.hear(news);
    this.editor.hear(news, this.timeS);
  }

  /** Opens with a wide again, as after a cut in the performance. Whoever is speaking still is. */
  restart(): void {
    this.editor = new Editor(this.talk);
    this.setup = this.master = undefined;
  }

  follow(scene: Scene): Covered {
    const dtS = Math.max(0, scene.timeS - this.timeS);
    this.timeS = scene.timeS;
    // An empty stage establishes nothing.
    if (!this.setup || !scene.players.length) this.setup = this.establish(scene);
    if (scene.timeS - this.decidedS >= DECIDES_EVERY_S) this.setup = this.decide(this.setup, scene);
    const { shot, number, angle, field } = operate(this.setup, scene, dtS);
    const camera = cameraOn(field, angle);
    if (shot.framing === "wide") this.master = { position: camera.position, bearing: angle.bearing };
    return { ...camera, ...shot, number };
  }

  /** A shot of one speaker, for a still. It is no part of the film, which goes on as it would have. */
  still(scene: Scene, speaker: string): Covered {
    const talk = new Talk();
    talk.hear({ event: "speech.started", actor: speaker });
    const shot: Shot = { framing: "medium", subject: speaker, other: talk.turn(scene)?.listener?.id };
    const { angle } = place(shot, scene, { master: this.master });
    return { ...cameraOn(fieldOf(shot, angle, scene), angle), ...shot, number: 0 };
  }

  private establish(scene: Scene): Setup {
    const shot: Shot = { framing: "wide" };
    this.decidedS = scene.timeS;
    return { ...this.cutTo(shot, place(shot, scene, {}).angle, scene), shortestS: SHORTEST_S.establishing };
  }

  private decide(setup: Setup, scene: Scene): Setup {
    const { shot, angle, field } = setup;
    const heldS = scene.timeS - setup.sinceS;
    const wishes = this.editor.wishes(scene, scene.timeS - this.decidedS, shot, heldS);
    this.decidedS = scene.timeS;
    const { position } = cameraOn(field, angle);
    const seen = { master: this.master, showing: { shot, angle, position, heightM: field.heightM } };
    const hasLeft = shot.framing !== "wide" && !playerOf(scene, shot.subject);
    const isBlocked = hasLeft || !this.slideClear(setup, scene, seen);
    for (const wish of wishes) {
      if (continues(shot, wish)) {
        if (isBlocked && shot.framing !== "wide") continue;
        return { ...setup, shot: pushedIn(shot, wish) };
      }
      if (heldS < setup.shortestS && !hasLeft) break;
      const placing = place(wish, scene, seen);
      const mayHide = wish.framing === "wide";
      if (!placing.breaksRule && (mayHide || !placing.hidesSubject))
        return this.cutTo(wish, placing.angle, scene);
    }
    return hasLeft ? this.establish(scene) : setup;
  }

  /** Moves round whatever has come before a face, and stays with a shoulder. False if the face is lost. */
  private slideClear(setup: Setup, scene: Scene, seen: Continuity): boolean {
    const { shot, wanted, field } = setup;
    const { position } = cameraOn(field, wanted);
    const leads = heldBy(shot, scene).filter(({ id }) => id === shot.subject || id === shot.other);
    const isClear = leads.every((player) => !hiddenShare(player, position, scene));
    if (isClear && shot.framing !== "over") return true;
    // Walkers pass behind each other, and a wide that dodged them would never rest.
    if (shot.framing === "wide" && this.editor.isMoving(scene)) return true;
    const { angle, breaksRule, hidesSubject } = place(shot, scene, seen, true);
    if (breaksRule || hidesSubject) return isClear;
    if (!isClear || Math.abs(turnBetween(wanted.bearing, angle.bearing)) > SHOULDER_SLACK)
      setup.wanted = angle;
    return true;
  }

  private cutTo(shot: Shot, angle: Angle, scene: Scene): Setup {
    const times = { sinceS: scene.timeS, shortestS: SHORTEST_S.shot };
    return { shot, number: ++this.cuts, ...times, angle, wanted: angle, field: fieldOf(shot, angle, scene) };
  }
}

/** Whether a wish is met without a cut. Singles of one player are joined by moving in, since a cut would jump. */
function continues(shown: Shot, wish: Shot): boolean {
  if (isSingle(shown) && isSingle(wish)) return shown.subject === wish.subject && shown.other === wish.other;
  const pair = [shown.subject, shown.other];
  const samePair = pair.includes(wish.subject) && pair.includes(wish.other);
  return shown.framing === wish.framing && (wish.framing === "wide" || samePair);
}

/** Within a single the camera only moves in, so that it does not pump as a feeling comes and goes. */
function pushedIn(shown: Shot, wish: Shot): Shot {
  const isCloser = CLOSENESS.indexOf(wish.framing) > Math.max(0, CLOSENESS.indexOf(shown.framing));
  return isSingle(shown) && !isCloser ? shown : wish;
}

/** Follows the players as an operator would: late, smoothly, and not for every sway. */
function operate(setup: Setup, scene: Scene, dtS: number): Setup {
  const share = (halfLifeS: number) => 1 - 0.5 ** (dtS / halfLifeS);
  const { shot, angle, wanted, field } = setup;
  if (!heldBy(shot, scene).length) return setup;
  const slide = share(HALF_LIFE_S.slide);
  setup.angle = {
    bearing: angle.bearing + slide * turnBetween(angle.bearing, wanted.bearing),
    rise: MathUtils.lerp(angle.rise, wanted.rise, slide),
    fovDegrees: MathUtils.lerp(angle.fovDegrees, wanted.fovDegrees, slide),
  };
  const ideal = fieldOf(shot, setup.angle, scene);
  const beyondSlack = (offM: number) => Math.max(0, 1 - (SLACK * field.heightM) / Math.abs(offM));
  field.centre.lerp(
    ideal.centre,
    share(HALF_LIFE_S.pan) * beyondSlack(field.centre.distanceTo(ideal.centre)),
  );
  const growthM = ideal.heightM - field.heightM;
  field.heightM +=
    growthM * share(growthM > 0 ? HALF_LIFE_S.drawBack : HALF_LIFE_S.pushIn) * beyondSlack(growthM);
  return setup;
}
