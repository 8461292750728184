import { Group } from "three";
import type { Pose } from "../pose";
import { Avatar } from "../scene/avatar";
import type { Model } from "../scene/model";
import type { Figure } from "./figure";
import { StandIns } from "./standins";

/** Draws everyone who has one model. Avatars are slow to make, so they pass from actor to actor. */
export class Outfit extends Group {
  private readonly avatars: Avatar[] = [];
  private standIns: StandIns | undefined;

  constructor(readonly model: Model) {
    super();
  }

  show(poses: Pose[], standingIn: Figure[], metresPerPixel: number): void {
    while (this.avatars.length < poses.length) this.avatars.push(new Avatar(this.model));
    this.clear();
    for (const [index, avatar] of this.avatars.entries()) {
      const pose = poses[index];
      if (!pose) break;
      avatar.setPose(pose);
      this.add(avatar.root);
    }
    for (const detail of this.model.details) detail.fit(metresPerPixel);
    if (standingIn.length) this.standIns ??= new StandIns(this.model);
    this.standIns?.show(standingIn);
    if (this.standIns) this.add(this.standIns);
  }
}
