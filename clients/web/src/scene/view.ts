import {
  Frustum,
  MathUtils,
  Matrix4,
  NeutralToneMapping,
  PerspectiveCamera,
  Scene,
  Sphere,
  Vector3,
  WebGLRenderer,
} from "three";
import { BACKDROP, Floor } from "./floor";
import { ambientLight, Lights } from "./lights";
import type { Quality } from "./quality";

export const FOV_DEGREES = 20;
/** The clipping planes scale with the shot, which keeps depth precise from a close-up to a crowd. */
const CLIP_PER_TARGET_DISTANCE = { near: 0.05, far: 200 };

/** The lit, empty stage and a camera on it. The live page and the studio both draw through this. */
export class View {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(FOV_DEGREES);
  /** What the camera looks at, in stage space. */
  readonly target = new Vector3();
  private readonly renderer: WebGLRenderer;
  private readonly lights: Lights;
  private readonly floor: Floor;

  constructor(
    readonly canvas: HTMLCanvasElement,
    quality: Quality,
    transparent = false,
  ) {
    this.renderer = new WebGLRenderer({
      canvas,
      alpha: transparent,
      antialias: quality.antialias,
      preserveDrawingBuffer: quality.offscreen,
    });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.floor = new Floor(transparent);
    this.lights = new Lights(quality.shadowMapPixels);
    this.scene.background = transparent ? null : BACKDROP;
    this.scene.add(this.lights, ambientLight(), this.floor);
  }

  resize(widthPixels: number, heightPixels: number): void {
    this.camera.aspect = widthPixels / heightPixels;
    if (this.canvas.width === widthPixels && this.canvas.height === heightPixels) return;
    this.renderer.setSize(widthPixels, heightPixels, false);
  }

  /** How much of the stage one pixel covers, at that point. */
  metresPerPixel(point = this.target): number {
    const distanceM = this.camera.position.distanceTo(point);
    return (2 * distanceM * Math.tan(MathUtils.degToRad(this.camera.fov / 2))) / this.canvas.height;
  }

  /** A test of whether any of a ball is in the picture, until the camera moves. */
  sight(): (centre: Vector3, radiusM: number) => boolean {
    this.aim();
    const toClip = new Matrix4().multiplyMatrices(
      this.camera.projectionMatrix,
      this.camera.matrixWorldInverse,
    );
    const [frustum, ball] = [new Frustum().setFromProjectionMatrix(toClip), new Sphere()];
    return (centre, radiusM) => frustum.intersectsSphere(ball.set(centre, radiusM));
  }

  draw(): void {
    this.aim();
    this.lights.follow(this.camera, this.target);
    this.floor.follow(this.target, this.camera.position.distanceTo(this.target));
    this.renderer.render(this.scene, this.camera);
  }

  private aim(): void {
    const distanceM = this.camera.position.distanceTo(this.target);
    this.camera.near = CLIP_PER_TARGET_DISTANCE.near * distanceM;
    this.camera.far = CLIP_PER_TARGET_DISTANCE.far * distanceM;
    this.camera.updateProjectionMatrix();
    this.camera.lookAt(this.target);
    this.camera.updateMatrixWorld();
  }
}
