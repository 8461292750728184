import { MathUtils, type Vector2, type Vector3 } from "three";
import { Coverage } from "../coverage/coverage";
import { playerIn, solidsIn } from "../coverage/survey";
import { Troupe } from "../crowd/troupe";
import { serverUrl } from "../net/server";
import type { Cast, Frame } from "../net/wire";
import type { Channels } from "../pose";
import type { Quality } from "../scene/quality";
import type { View } from "../scene/view";
import { CameraOperator } from "./camera";
import { clipPointOf, onClicked } from "./clicks";
import { Display } from "./display";
import { Marker } from "./marker";
import { type Picked, pick } from "./picking";
import { Scenery } from "./scenery";
import { stageBounds } from "./shots";

const CURSOR = { scale: 0.4, strength: 0.6 };
const RIPPLE_S = 0.9;

export interface Focus {
  actorId: string | undefined;
  closeUp: boolean;
  /** Whether automatic coverage has the camera, unless a close-up does. */
  covered: boolean;
  /** Whether to ring the actor, and the floor where a click would land. */
  ringed: boolean;
}

/** The picture on the live page. */
export class Theatre {
  readonly view: View;
  readonly operator: CameraOperator;
  readonly scenery = new Scenery();
  coverage = new Coverage();
  troupe: Troupe | undefined;
  private readonly display: Display;
  private readonly rings = { actor: new Marker(), cursor: new Marker(), ripple: new Marker() };
  private actorIds: string[] = [];
  private coveredIds: (string | undefined)[] = [];
  private hover: Vector2 | undefined;
  private ripple: { place: Vector3; ageS: number } | undefined;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly quality: Quality,
    transparent: boolean,
    click: (picked: Picked, event: MouseEvent) => void,
  ) {
    this.display = new Display(canvas, quality, transparent);
    this.view = this.display.view;
    this.operator = new CameraOperator(this.view, canvas);
    this.view.scene.add(...Object.values(this.rings), this.scenery);
    onClicked(canvas, (event) => {
      this.operator.forgetPress();
      const picked = this.pick(clipPointOf(event, canvas));
      if (picked && "floor" in picked) this.ripple = { place: picked.floor, ageS: 0 };
      if (picked) click(picked, event);
    });
    canvas.addEventListener("pointermove", (event) => {
      this.hover = event.buttons ? undefined : clipPointOf(event, canvas);
    });
    canvas.addEventListener("pointerleave", () => {
      this.hover = undefined;
    });
  }

  setCast(channels: Channels, { actors, things }: Cast): void {
    this.troupe ??= new Troupe(channels, this.quality, (path) => serverUrl(path).href);
    this.view.scene.add(this.troupe);
    void this.troupe.setCast(actors);
    this.actorIds = actors.map(({ id }) => id);
    this.scenery.setThings(things);
  }

  /** Which way an actor is from the camera: -1 at the picture's left edge or beyond, and 1 at its right. */
  screenX(actorId: string): number {
    const { camera } = this.view;
    const seen = this.troupe?.figures.get(actorId)?.place("head").applyMatrix4(camera.matrixWorldInverse);
    if (!seen) return 0;
    const edge = Math.atan(Math.tan(MathUtils.degToRad(camera.fov / 2)) * camera.aspect);
    return MathUtils.clamp(Math.atan2(seen.x, Math.abs(seen.z)) / edge, -1, 1);
  }

  async draw(dtS: number, frame: Frame | undefined, focus: Focus): Promise<void> {
    this.display.fit();
    if (frame) {
      this.troupe?.setFrame(frame);
      this.scenery.setFrame(frame);
    }
    const figures = [...(this.troupe?.figures.values() ?? [])];
    const selected = this.troupe?.figures.get(focus.actorId ?? "");
    const subject = focus.closeUp ? selected : undefined;
    const covered = focus.covered && !subject;
    this.drawRings(dtS, focus.ringed, selected?.place("hips"));
    if (!covered) {
      this.coverage.restart();
      this.operator.update(dtS, stageBounds(figures, this.scenery.pieces), subject);
    } else if (frame) this.cover(frame);
    this.troupe?.dress(this.view, [focus.actorId, ...(covered ? this.coveredIds : [])]);
    await this.display.draw();
  }

  private cover(frame: Frame): void {
    const players = this.actorIds.flatMap((id, index) => {
      const figure = this.troupe?.figures.get(id);
      return figure ? playerIn(figure, id, frame.emotions(index)) : [];
    });
    const solids = solidsIn(this.scenery.pieces);
    const shot = this.coverage.follow({
      timeS: frame.timeS,
      aspect: this.view.camera.aspect,
      players,
      solids,
    });
    this.operator.show(shot);
    this.coveredIds = [shot.subject, shot.other];
    // End-to-end tests wait on this.
    this.canvas.dataset.shot = `${shot.framing} ${shot.subject ?? ""}`;
  }

  private pick(clipPoint: Vector2): Picked | undefined {
    return pick(clipPoint, this.view, this.troupe?.figures ?? new Map(), this.scenery.pieces);
  }

  private drawRings(dtS: number, ringed: boolean, actorPlace: Vector3 | undefined): void {
    const hovered = ringed && this.hover ? this.pick(this.hover) : undefined;
    const floor = hovered && "floor" in hovered ? hovered.floor : undefined;
    this.canvas.style.cursor = hovered ? "pointer" : "";
    this.rings.actor.show(ringed ? actorPlace : undefined);
    this.rings.cursor.show(floor, CURSOR.scale, CURSOR.strength);
    const spread = (this.ripple?.ageS ?? 0) / RIPPLE_S;
    this.rings.ripple.show(ringed ? this.ripple?.place : undefined, CURSOR.scale + spread, 1 - spread);
    if (this.ripple) this.ripple.ageS += dtS;
  }
}
