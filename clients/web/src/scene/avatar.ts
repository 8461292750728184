import {
  type VRMHumanBoneName,
  type VRMHumanBones,
  VRMHumanoid,
  type VRMRequiredHumanBoneName,
} from "@pixiv/three-vrm";
import { Mesh, type Object3D, SkinnedMesh, Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { Pose } from "../pose";
import type { Head, Model } from "./model";
import { MorphedGeometry } from "./morphs";

/** One actor's body. Only the pose moves it: three-vrm's look-at would overwrite the eye bones. */
export class Avatar {
  readonly root: Object3D;
  private readonly humanoid: VRMHumanoid;
  /** Normalised bones in channel order; null where the model lacks an optional one. */
  private readonly bones: (Object3D | null)[];
  private readonly faceParts: MorphedGeometry[] = [];

  constructor(private readonly model: Model) {
    this.root = clone(model.vrm.scene);
    this.humanoid = new VRMHumanoid(copiedBones(model, this.root));
    this.root.add(this.humanoid.normalizedHumanBonesRoot);
    this.bones = model.channels.bones.map((name) =>
      this.humanoid.getNormalizedBoneNode(name as VRMHumanBoneName),
    );
    this.root.traverse((part) => {
      if (!(part instanceof Mesh)) return;
      const morphs = model.morphs.get(part.geometry);
      if (!morphs) return;
      part.geometry = new MorphedGeometry(part.geometry, morphs);
      this.faceParts.push(part.geometry);
    });
  }

  get head(): Head {
    return this.model.head;
  }

  /** The stage position of a point carried by a bone. The offset is as in the T-pose, so +Z is forward. */
  place(bone: VRMRequiredHumanBoneName, offsetM = new Vector3()): Vector3 {
    return this.humanoid.normalizedHumanBones[bone].node.localToWorld(offsetM.clone());
  }

  setPose(pose: Pose): void {
    this.setBones(pose);
    this.humanoid.update();
    for (const part of this.faceParts) part.blend(pose.face);
  }

  /** Enough for `place`, and much quicker than a whole pose. */
  setBones(pose: Omit<Pose, "face">): void {
    this.humanoid.normalizedHumanBones.hips.node.position.fromArray(pose.hips);
    for (const [index, bone] of this.bones.entries()) {
      bone?.quaternion.fromArray(pose.rotations as number[], 4 * index).normalize();
    }
  }

  /** Applies to every avatar of the same model, since they share their triangles. */
  fitDetail(metresPerPixel: number): void {
    for (const detail of this.model.details) detail.fit(metresPerPixel);
  }

  dispose(): void {
    this.root.removeFromParent();
    for (const part of this.faceParts) part.dispose();
    this.root.traverse((part) => {
      if (part instanceof SkinnedMesh) part.skeleton.dispose();
    });
  }
}

/** The model's humanoid bones, found again in a copy of its scene. The loader makes node names unique. */
function copiedBones(model: Model, copy: Object3D): VRMHumanBones {
  const bones = Object.entries(model.vrm.humanoid.rawHumanBones);
  return Object.fromEntries(
    bones.map(([name, { node }]) => [name, { node: copy.getObjectByName(node.name) }]),
  ) as VRMHumanBones;
}
