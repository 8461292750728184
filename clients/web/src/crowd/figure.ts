import type { VRMRequiredHumanBoneName } from "@pixiv/three-vrm";
import { Quaternion, Vector3 } from "three";
import type { Bones } from "../pose";
import type { Head, Model } from "../scene/model";

/** A joint's turn on the stage (x, y, z, w), and then its place (x, y, z) and a gap: two texels. */
export const JOINT_VALUES = 8;
const PLACE = 4;

const [turn, parentTurn] = [new Quaternion(), new Quaternion()];
const [place, parentPlace] = [new Vector3(), new Vector3()];

/** Where an actor's large bones are. Every actor has one, whether an avatar or a stand-in is drawn for it. */
export class Figure {
  readonly joints: Float32Array;

  constructor(readonly model: Model) {
    this.joints = new Float32Array(JOINT_VALUES * model.skeleton.length);
  }

  get head(): Head {
    return this.model.head;
  }

  setBones({ hips, rotations }: Bones): void {
    const { joints } = this;
    let at = 0;
    for (const { channel, parent, offsetM } of this.model.skeleton) {
      turn.fromArray(rotations as number[], 4 * channel).normalize();
      if (parent < 0) place.fromArray(hips);
      else {
        parentTurn.fromArray(joints, JOINT_VALUES * parent);
        parentPlace.fromArray(joints, JOINT_VALUES * parent + PLACE);
        place.copy(offsetM).applyQuaternion(parentTurn).add(parentPlace);
        turn.premultiply(parentTurn);
      }
      turn.toArray(joints, at);
      place.toArray(joints, at + PLACE);
      at += JOINT_VALUES;
    }
  }

  /** The stage position of a point carried by a bone. The offset is as in the T-pose, so +Z is forward. */
  place(bone: VRMRequiredHumanBoneName, offsetM?: Vector3): Vector3 {
    const at = JOINT_VALUES * this.model.skeleton.findIndex(({ name }) => name === bone);
    const point = new Vector3().fromArray(this.joints, at + PLACE);
    return offsetM ? point.add(place.copy(offsetM).applyQuaternion(turn.fromArray(this.joints, at))) : point;
  }
}
