import { MathUtils, type Vector2, type Vector3 } from "three";
import { Coverage } from "../coverage/coverage";
import { playerIn, solidsIn } from "../coverage/survey";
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
import { Troupe } from "./troupe";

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
    this.troupe ??= new Troupe(channels, this.quality);
    this.view.scene.add(this.troupe);
    this.troupe.setCast(actors);
    this.actorIds = actors.map(({ id }) => id);
    this.scenery.setThings(things);
  }

  /** Which way an actor is from the camera: -1 at the picture's left edge or beyond, and 1 at its right. */
  screenX(actorId: string): number {
    const { camera } = this.view;
    const seen = this.troupe?.avatarOf(actorId)?.place("head").applyMatrix4(camera.matrixWorldInverse);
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
    const avatars = [...(this.troupe?.avatars.values() ?? [])];
    const selected = this.troupe?.avatarOf(focus.actorId ?? "");
    const subject = focus.closeUp ? selected : undefined;
    const covered = focus.covered && !subject;
    this.drawRings(dtS, focus.ringed, selected?.place("hips"));
    if (!covered) {
      this.coverage.restart();
      this.operator.update(dtS, stageBounds(avatars, this.scenery.pieces), subject);
    } else if (frame) this.cover(frame);
    for (const avatar of avatars) avatar.fitDetail(this.view.metresPerPixel());
    await this.display.draw();
  }

  private cover(frame: Frame): void {
    const players = this.actorIds.flatMap((id, index) => {
      const avatar = this.troupe?.avatarOf(id);
      return avatar ? playerIn(avatar, id, frame.actor(index)?.emotions ?? []) : [];
    });
    const solids = solidsIn(this.scenery.pieces);
    const shot = this.coverage.follow({
      timeS: frame.timeS,
      aspect: this.view.camera.aspect,
      players,
      solids,
    });
    this.operator.show(shot);
    // End-to-end tests wait on this.
    this.canvas.dataset.shot = `${shot.framing} ${shot.subject ?? ""}`;
  }

  private pick(clipPoint: Vector2): Picked | undefined {
    return pick(clipPoint, this.view, this.troupe?.avatars ?? new Map(), this.scenery.pieces);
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
