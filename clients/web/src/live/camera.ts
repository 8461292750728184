import { Box3, MathUtils, Spherical, type Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Camera } from "../coverage/scene";
import type { Figure } from "../crowd/figure";
import { FOV_DEGREES, type View } from "../scene/view";
import { closeUp, type Shot, wideShot } from "./shots";

/** Turning is slow, so that a turn of the head is seen before the camera comes round. */
const HALF_LIFE_S = { closeUp: 0.15, wide: 0.3, turn: 0.7 };
/** The wide shot ignores smaller changes than this, so it does not sway with the actors. */
const REFRAME_M = 0.3;
const NEAREST_M = 0.6;

/** Keeps the cast and the set in view until the user takes the camera, or follows one face. */
export class CameraOperator {
  private readonly controls: OrbitControls;
  private wide: Shot | undefined;
  private followed: { subject: Figure; hips: Vector3 } | undefined;
  private userHasCamera = false;
  private hadCameraBeforePress = false;

  constructor(
    private readonly view: View,
    canvas: HTMLCanvasElement,
  ) {
    this.controls = new OrbitControls(view.camera, canvas);
    this.controls.target = view.target;
    this.controls.minDistance = NEAREST_M;
    this.controls.maxPolarAngle = Math.PI / 2;
    this.controls.listenToKeyEvents(canvas);
    this.controls.addEventListener("change", () => {
      this.userHasCamera = true;
    });
    this.controls.addEventListener("start", () => {
      this.hadCameraBeforePress = this.userHasCamera;
    });
    this.moveTowards(wideShot(new Box3(), view.camera), 1, 1);
  }

  reframe(): void {
    this.userHasCamera = false;
  }

  /** For a press that proved to be a click: the hand's tremor should not take the camera. */
  forgetPress(): void {
    this.userHasCamera = this.hadCameraBeforePress;
  }

  /** Takes the camera that automatic coverage has chosen, until the next `update`. */
  show({ position, target, fovDegrees }: Camera): void {
    this.controls.enabled = this.userHasCamera = false;
    this.wide = this.followed = undefined;
    this.view.camera.position.copy(position);
    this.view.camera.fov = fovDegrees;
    this.view.target.copy(target);
  }

  /** `subject` is the actor to show in close-up, if any. Leaving a close-up frames `bounds` again. */
  update(dtS: number, bounds: Box3, subject: Figure | undefined): void {
    const share = (halfLifeS: number) => 1 - 0.5 ** (dtS / halfLifeS);
    this.controls.enabled = !subject;
    this.view.camera.fov = FOV_DEGREES;
    this.travelWith(subject);
    if (subject) {
      this.userHasCamera = false;
      this.moveTowards(
        closeUp(subject, this.view.camera),
        share(HALF_LIFE_S.closeUp),
        share(HALF_LIFE_S.turn),
      );
    } else if (!this.userHasCamera && !bounds.isEmpty()) {
      const wanted = wideShot(bounds, this.view.camera);
      const step = this.wide ? share(HALF_LIFE_S.wide) : 1;
      if (!this.wide || differenceM(this.wide, wanted) > REFRAME_M) this.wide = wanted;
      this.moveTowards(this.wide, step, step);
    }
  }

  /** Moves as the subject's hips do, since easing alone would trail a walker by more than a close-up holds. */
  private travelWith(subject: Figure | undefined): void {
    const before = this.followed;
    this.followed = subject && { subject, hips: subject.place("hips") };
    if (!this.followed || !before || before.subject !== subject) return;
    const travel = this.followed.hips.clone().sub(before.hips);
    this.view.target.add(travel);
    this.view.camera.position.add(travel);
  }

  /** Goes round the target rather than straight, so the camera never passes through a head. */
  private moveTowards(shot: Shot, moveShare: number, turnShare: number): void {
    const { camera, target } = this.view;
    const orbit = new Spherical().setFromVector3(camera.position.clone().sub(target));
    const shortestTurn =
      MathUtils.euclideanModulo(shot.orbit.theta - orbit.theta + Math.PI, 2 * Math.PI) - Math.PI;
    orbit.theta += turnShare * shortestTurn;
    orbit.phi = MathUtils.lerp(orbit.phi, shot.orbit.phi, moveShare);
    orbit.radius = MathUtils.lerp(orbit.radius, shot.orbit.radius, moveShare);
    target.lerp(shot.target, moveShare);
    camera.position.setFromSpherical(orbit).add(target);
  }
}

function differenceM(a: Shot, b: Shot): number {
  return Math.max(a.target.distanceTo(b.target), Math.abs(a.orbit.radius - b.orbit.radius));
}
