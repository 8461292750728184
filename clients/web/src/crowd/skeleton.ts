import { type VRM, type VRMHumanBoneName, VRMHumanBoneParentMap } from "@pixiv/three-vrm";
import { type Object3D, Vector3 } from "three";

/** These move too little of a body to be seen from afar. */
const FINE_BONES = /Thumb|Index|Middle|Ring|Little|Eye|jaw/;

export interface Joint {
  name: VRMHumanBoneName;
  node: Object3D;
  /** Its place among a pose's rotations. */
  channel: number;
  /** An earlier joint, or -1 for the hips. */
  parent: number;
  /** From the floor, in the T-pose. */
  restM: Vector3;
  /** From its parent, in the T-pose. */
  offsetM: Vector3;
}

/** The large bones that a model has. */
export function skeletonOf({ humanoid }: VRM, bones: readonly string[]): Joint[] {
  const joints: Joint[] = [];
  const nearest = (name: VRMHumanBoneName | null): number => {
    const index = joints.findIndex((joint) => joint.name === name);
    return index >= 0 || !name ? index : nearest(VRMHumanBoneParentMap[name]);
  };
  for (const [channel, name] of (bones as VRMHumanBoneName[]).entries()) {
    const node = humanoid.getRawBoneNode(name);
    if (!node || FINE_BONES.test(name)) continue;
    const [parent, restM] = [nearest(name), node.getWorldPosition(new Vector3())];
    const offsetM = restM.clone().sub(joints[parent]?.restM ?? restM);
    joints.push({ name, node, channel, parent, restM, offsetM });
  }
  return joints;
}
