import {
  DataTexture,
  FloatType,
  InstancedBufferGeometry,
  type Material,
  Mesh,
  MeshDepthMaterial,
  MeshStandardMaterial,
  RGBAFormat,
} from "three";
import type { Model } from "../scene/model";
import { type Figure, JOINT_VALUES } from "./figure";
import { likenessOf } from "./likeness";

const TEXEL_VALUES = 4;
/** As of cloth. With no sheen at all, dark clothes would deepen as an avatar gave way. */
const ROUGHNESS = 0.85;

const SKINNING = /* glsl */ `
  uniform highp sampler2D joints;
  uniform vec3 rests[JOINT_COUNT];
  attribute vec3 binding;
  vec3 turned(float joint, vec3 vector) {
    vec4 turn = texelFetch(joints, ivec2(2 * int(joint), gl_InstanceID), 0);
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
  }
  vec3 carried(float joint, vec3 point) {
    vec3 place = texelFetch(joints, ivec2(2 * int(joint) + 1, gl_InstanceID), 0).xyz;
    return place + turned(joint, point - rests[int(joint)]);
  }`;
const POSITION =
  "vec3 transformed = mix(carried(binding.y, position), carried(binding.x, position), binding.z);";
const NORMAL = "vec3 objectNormal = turned(binding.x, normal);";

/** All the stand-ins of one model, in one draw call. Each is skinned by its own row of a texture of joints. */
export class StandIns extends Mesh<InstancedBufferGeometry> {
  private readonly joints = { value: new DataTexture() };
  private rows = new Float32Array();

  constructor(private readonly model: Model) {
    super(
      new InstancedBufferGeometry(),
      new MeshStandardMaterial({ vertexColors: true, roughness: ROUGHNESS }),
    );
    const { index, attributes } = likenessOf(model);
    Object.assign(this.geometry, { index, attributes });
    this.customDepthMaterial = new MeshDepthMaterial();
    this.skin(this.material as Material);
    this.skin(this.customDepthMaterial);
    this.castShadow = true;
    this.frustumCulled = false;
  }

  show(figures: Figure[]): void {
    this.geometry.instanceCount = figures.length;
    this.visible = figures.length > 0;
    if (!this.visible) return;
    const rowValues = JOINT_VALUES * this.model.skeleton.length;
    if (this.rows.length < rowValues * figures.length) {
      const rowCount = 2 ** Math.ceil(Math.log2(figures.length));
      this.rows = new Float32Array(rowValues * rowCount);
      this.joints.value.dispose();
      this.joints.value = new DataTexture(
        this.rows,
        rowValues / TEXEL_VALUES,
        rowCount,
        RGBAFormat,
        FloatType,
      );
    }
    for (const [row, { joints }] of figures.entries()) this.rows.set(joints, row * rowValues);
    this.joints.value.needsUpdate = true;
  }

  private skin(material: Material): void {
    const rests = { value: this.model.skeleton.map(({ restM }) => restM) };
    material.defines = { ...material.defines, JOINT_COUNT: rests.value.length };
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, { joints: this.joints, rests });
      shader.vertexShader = shader.vertexShader
        .replace("#include <skinning_pars_vertex>", SKINNING)
        .replace("#include <begin_vertex>", POSITION)
        .replace("#include <beginnormal_vertex>", NORMAL);
    };
  }
}
