import { MathUtils } from "three";
import type { Frame } from "../net/wire";
import type { Channels } from "../pose";
import type { Quality } from "../scene/quality";
import type { View } from "../scene/view";
import { CameraOperator } from "./camera";
import { onClicked } from "./clicks";
import { Display } from "./display";
import { Marker } from "./marker";
import { type Picked, pick } from "./picking";
import { Scenery } from "./scenery";
import { stageBounds } from "./shots";
import { Troupe } from "./troupe";

export interface Focus {
  actorId: string | undefined;
  closeUp: boolean;
}

/** The picture on the live page. */
export class Theatre {
  readonly view: View;
  readonly scenery = new Scenery();
  troupe: Troupe;
  private readonly display: Display;
  private readonly operator: CameraOperator;
  private readonly marker = new Marker();

  constructor(
    canvas: HTMLCanvasElement,
    private readonly quality: Quality,
    click: (picked: Picked, doubled: boolean) => void,
  ) {
    this.display = new Display(canvas, quality);
    this.view = this.display.view;
    this.operator = new CameraOperator(this.view, canvas);
    this.troupe = new Troupe({ bones: [], face: [] }, quality);
    this.view.scene.add(this.marker, this.scenery);
    onClicked(canvas, (clipPoint, doubled) => {
      const picked = pick(clipPoint, this.view, this.troupe.avatars, this.scenery.pieces);
      if (picked) click(picked, doubled);
    });
  }

  /** Starts afresh, because a restarted server may have other files at the same paths. */
  reset(channels: Channels): void {
    void this.troupe.disband();
    this.troupe = new Troupe(channels, this.quality);
    this.view.scene.add(this.troupe);
  }

  /** Which way an actor is from the camera: -1 at the picture's left edge or beyond, and 1 at its right. */
  screenX(actorId: string): number {
    const { camera } = this.view;
    const seen = this.troupe.avatarOf(actorId)?.place("head").applyMatrix4(camera.matrixWorldInverse);
    if (!seen) return 0;
    const edge = Math.atan(Math.tan(MathUtils.degToRad(camera.fov / 2)) * camera.aspect);
    return MathUtils.clamp(Math.atan2(seen.x, Math.abs(seen.z)) / edge, -1, 1);
  }

  async draw(dtS: number, frame: Frame | undefined, focus: Focus): Promise<void> {
    this.display.fit();
    if (frame) {
      this.troupe.setFrame(frame);
      this.scenery.setFrame(frame);
    }
    const { avatars } = this.troupe;
    const selected = focus.actorId === undefined ? undefined : avatars.get(focus.actorId);
    this.marker.follow(selected);
    const bounds = stageBounds([...avatars.values()], this.scenery.pieces);
    this.operator.update(dtS, bounds, focus.closeUp ? selected : undefined);
    for (const avatar of avatars.values()) avatar.fitDetail(this.view.metresPerPixel());
    await this.display.draw();
  }
}
