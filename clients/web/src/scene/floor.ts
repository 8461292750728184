import {
  Color,
  Group,
  Mesh,
  PlaneGeometry,
  ShaderMaterial,
  ShadowMaterial,
  Vector2,
  type Vector3,
} from "three";

export const BACKDROP = new Color(0x2b303b);
const FLOOR = new Color(0x363c49);
const GRID_LINE = new Color(0x4b5364);
const GRID_SPACING_M = 0.5;
const SHADOW_OPACITY = 0.35;
/** The floor fades into the backdrop at this share of the camera's distance, but never nearer than this. */
const RADIUS = { perCameraDistance: 1, leastM: 6 };

const VERTEX_SHADER = /* glsl */ `
  varying vec2 fromCentre;
  void main() {
    fromCentre = position.xz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

const FRAGMENT_SHADER = /* glsl */ `
  uniform vec3 backdrop, floorColour, lineColour;
  uniform vec2 centreCells;
  uniform float radiusCells;
  varying vec2 fromCentre;
  void main() {
    vec2 cell = centreCells + radiusCells * fromCentre;
    vec2 cellsPerPixel = fwidth(cell);
    vec2 pixelsToLine = abs(fract(cell - 0.5) - 0.5) / cellsPerPixel;
    // Lines fade as they crowd together, where they would shimmer.
    vec2 line = max(1.0 - pixelsToLine, 0.0) * (1.0 - smoothstep(0.1, 0.4, cellsPerPixel));
    vec3 colour = mix(floorColour, lineColour, max(line.x, line.y));
    gl_FragColor = vec4(mix(colour, backdrop, smoothstep(0.2, 1.0, length(fromCentre))), 1.0);
    #include <colorspace_fragment>
  }`;

export function floorRadiusM(cameraDistanceM: number): number {
  return Math.max(RADIUS.leastM, RADIUS.perCameraDistance * cameraDistanceM);
}

/** A pool of floor that travels under the camera's target, while its grid stays fixed to the stage. */
export class Floor extends Group {
  private readonly uniforms = {
    backdrop: { value: BACKDROP },
    floorColour: { value: FLOOR },
    lineColour: { value: GRID_LINE },
    centreCells: { value: new Vector2() },
    radiusCells: { value: 1 },
  };

  constructor(shadowsOnly: boolean) {
    super();
    const square = new PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
    // The grid leaves no depth, or it would fight with the shadows that lie in the same plane.
    const grid = new Mesh(
      square,
      new ShaderMaterial({
        uniforms: this.uniforms,
        vertexShader: VERTEX_SHADER,
        fragmentShader: FRAGMENT_SHADER,
        depthWrite: false,
      }),
    );
    grid.renderOrder = -1;
    grid.visible = !shadowsOnly;
    const shadows = new Mesh(square, new ShadowMaterial({ opacity: SHADOW_OPACITY }));
    shadows.receiveShadow = true;
    this.add(grid, shadows);
  }

  follow(target: Vector3, cameraDistanceM: number): void {
    const radiusM = floorRadiusM(cameraDistanceM);
    this.position.set(target.x, 0, target.z);
    this.scale.setScalar(radiusM);
    // Only the fraction of a cell matters, and it stays precise far from the origin.
    this.uniforms.centreCells.value.set((target.x / GRID_SPACING_M) % 1, (target.z / GRID_SPACING_M) % 1);
    this.uniforms.radiusCells.value = radiusM / GRID_SPACING_M;
  }
}
