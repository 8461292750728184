import { DirectionalLight, Group, HemisphereLight, MathUtils, type PerspectiveCamera, Vector3 } from "three";

// Directions to the lights, as seen by a camera on +Z.
const KEY = { colour: 0xfff0e0, intensity: 2.0, direction: new Vector3(0.5, 0.62, 0.8) };
const FILL = { colour: 0xc4d6ff, intensity: 0.5, direction: new Vector3(-0.8, 0.2, 0.6) };
const RIM = { colour: 0xffffff, intensity: 1.8, direction: new Vector3(-0.6, 0.5, -0.8) };
/** Stands in for a room environment map, which takes a software renderer many seconds to filter. */
const AMBIENT = { sky: 0xffffff, ground: 0xb0a8a4, intensity: 1.55 };

const LIGHT_DISTANCE_M = 60;
const SHADOW_RADIUS_M = { least: 0.5, most: 20 };
/** How far the shadow map reaches past the edge of the picture, as a ratio. */
const SHADOW_MARGIN = 1.25;
const SHADOW_BIAS_TEXELS = 2;

/** Three-point lighting that travels and turns with the camera, so that every shot is lit alike. */
export class Lights extends Group {
  private readonly key = this.addLamp(KEY);

  constructor(shadowMapPixels: number) {
    super();
    this.addLamp(FILL);
    this.addLamp(RIM);
    this.key.castShadow = true;
    this.key.shadow.mapSize.setScalar(shadowMapPixels);
    this.key.shadow.camera.far = 2 * LIGHT_DISTANCE_M;
  }

  follow(camera: PerspectiveCamera, target: Vector3): void {
    const toCamera = camera.position.clone().sub(target);
    this.position.copy(target);
    this.rotation.y = Math.atan2(toCamera.x, toCamera.z);

    const halfHeightM = toCamera.length() * Math.tan(MathUtils.degToRad(camera.fov / 2));
    this.fitShadow(SHADOW_MARGIN * halfHeightM * Math.max(1, camera.aspect));
  }

  /** Spends the shadow map on what is in view, so a small one serves both a crowd and a close-up. */
  private fitShadow(wantedRadiusM: number): void {
    const radiusM = MathUtils.clamp(wantedRadiusM, SHADOW_RADIUS_M.least, SHADOW_RADIUS_M.most);
    const { shadow } = this.key;
    Object.assign(shadow.camera, { left: -radiusM, right: radiusM, bottom: -radiusM, top: radiusM });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (SHADOW_BIAS_TEXELS * 2 * radiusM) / shadow.mapSize.x;
  }

  private addLamp({ colour, intensity, direction }: typeof KEY): DirectionalLight {
    const lamp = new DirectionalLight(colour, intensity);
    lamp.position.copy(direction).setLength(LIGHT_DISTANCE_M);
    lamp.target = this;
    this.add(lamp);
    return lamp;
  }
}

/** It takes its up direction from its place in the world, so it cannot travel with the lamps. */
export function ambientLight(): HemisphereLight {
  return new HemisphereLight(AMBIENT.sky, AMBIENT.ground, AMBIENT.intensity);
}
