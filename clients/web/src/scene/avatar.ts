import { type VRMHumanBoneName, type VRMHumanBones, VRMHumanoid } from "@pixiv/three-vrm";
import { Mesh, type Object3D } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { Pose } from "../pose";
import type { Model } from "./model";
import { MorphedGeometry } from "./morphs";

/** One actor's body. Only the pose moves it: three-vrm's look-at would overwrite the eye bones. */
export class Avatar {
  readonly root: Object3D;
  private readonly humanoid: VRMHumanoid;
  /** Normalised bones in channel order; null where the model lacks an optional one. */
  private readonly bones: (Object3D | null)[];
  private readonly faceParts: MorphedGeometry[] = [];

  constructor(model: Model) {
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

  setPose({ hips, rotations, face }: Pose): void {
    this.humanoid.normalizedHumanBones.hips.node.position.fromArray(hips);
    for (const [index, bone] of this.bones.entries()) {
      bone?.quaternion.fromArray(rotations as number[], 4 * index).normalize();
    }
    this.humanoid.update();
    for (const part of this.faceParts) part.blend(face);
  }
}

/** The model's humanoid bones, found again in a copy of its scene. The loader makes node names unique. */
function copiedBones(model: Model, copy: Object3D): VRMHumanBones {
  const bones = Object.entries(model.vrm.humanoid.rawHumanBones);
  return Object.fromEntries(
    bones.map(([name, { node }]) => [name, { node: copy.getObjectByName(node.name) }]),
  ) as VRMHumanBones;
}
