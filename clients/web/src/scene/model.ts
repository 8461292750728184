import { type VRM, VRMLoaderPlugin } from "@pixiv/three-vrm";
import { MeshoptSimplifier } from "meshoptimizer/simplifier";
import { Box3, type BufferGeometry, Mesh, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { type Joint, skeletonOf } from "../crowd/skeleton";
import type { Channels } from "../pose";
import { Detail } from "./detail";
import { extractMorphs, type Morph } from "./morphs";
import type { Quality } from "./quality";

/** Materials of parts so thin that their shadows look like dirt on the face. */
const SHADOWLESS_MATERIALS = new Set(["brows", "lashes", "glint", "glasses"]);
/** Where the eyes are taken to be in a model without eye bones, in heights of its head. */
const EYES_IN_HEAD = new Vector3(0, 0.35, 0.35);
const LEAST_HEAD_M = 0.05;

/** A parsed VRM 1.0 file. It is never drawn itself: any number of avatars are copied from it. */
export interface Model {
  vrm: VRM;
  channels: Channels;
  morphs: Map<BufferGeometry, Morph[]>;
  /** Empty unless the model was simplified. */
  details: Detail[];
  head: Head;
  heightM: number;
  skeleton: Joint[];
}

export interface Head {
  /** From the head bone to the point between the eyes, in the T-pose. */
  eyesM: Vector3;
  /** From the eyes to the top of the hair. */
  crownM: number;
}

export async function loadModel(url: string, channels: Channels, { simplify }: Quality): Promise<Model> {
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const vrm: VRM | undefined = (await loader.loadAsync(url)).userData.vrm;
  if (vrm?.meta.metaVersion !== "1") throw new Error("the avatar is not a VRM 1.0 file");
  const geometries = new Set<BufferGeometry>();
  vrm.scene.traverse((part) => {
    if (!(part instanceof Mesh)) return;
    geometries.add(part.geometry);
    part.castShadow = !SHADOWLESS_MATERIALS.has(part.material.name);
    part.receiveShadow = true;
    // A skinned mesh's bounds stay where it was bound, wherever the actor walks.
    part.frustumCulled = false;
  });
  await MeshoptSimplifier.ready;
  const details = simplify ? [...geometries].filter(Detail.suits).map(Detail.of) : [];
  const [morphs, skeleton] = [extractMorphs(vrm, channels.face), skeletonOf(vrm, channels.bones)];
  const heightM = new Box3().setFromObject(vrm.scene).max.y;
  return { vrm, channels, details, morphs, skeleton, heightM, head: measureHead(vrm, heightM) };
}

function measureHead({ humanoid }: VRM, topM: number): Head {
  const at = (bone: "head" | "leftEye") => humanoid.getRawBoneNode(bone)?.getWorldPosition(new Vector3());
  const neck = at("head") ?? new Vector3();
  const heightM = Math.max(topM - neck.y, LEAST_HEAD_M);
  const eyesM = at("leftEye")?.sub(neck).setX(0) ?? EYES_IN_HEAD.clone().multiplyScalar(heightM);
  return { eyesM, crownM: Math.max(heightM - eyesM.y, heightM / 2) };
}
