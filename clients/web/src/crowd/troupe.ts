import { Group } from "three";
import type { Bones, Channels, Pose } from "../pose";
import { loadModel } from "../scene/model";
import type { Quality } from "../scene/quality";
import type { View } from "../scene/view";
import { type Candidate, wearers } from "./casting";
import { Figure } from "./figure";
import { Outfit } from "./outfit";

/** From the hips, in heights of the body: as far as a hand reaches, and as far as a shadow falls. */
const REACH = { body: 0.8, shadow: 2 };
/** Everyone is ranked as this tall, or the short would lose their faces to those behind them. */
const PERSON_M = 1.7;

export interface Part {
  id: string;
  name: string;
  /** The address of its model. */
  avatar: string;
}

/** By the index in the cast. */
export interface Poses {
  bones(index: number): Bones | undefined;
  actor(index: number): Pose | undefined;
}

/** A model's file, which is loaded once: an address is its hash. */
interface Order {
  settled: Promise<void>;
  outfit?: Outfit;
  error?: string;
}

interface Member extends Candidate {
  part: Part;
  order: Order;
  /** Only once it has been posed, so that nobody is seen in the T-pose. */
  figure?: Figure;
}

/** The cast in the picture: avatars for those who are large in it, and stand-ins for the rest of a crowd. */
export class Troupe extends Group {
  /** By actor id. */
  readonly figures = new Map<string, Figure>();
  /** In frame order. */
  private members: Member[] = [];
  private poses: Poses | undefined;
  private readonly orders = new Map<string, Order>();

  constructor(
    private readonly channels: Channels,
    private readonly quality: Quality,
    private readonly locate = (address: string) => address,
  ) {
    super();
  }

  get complete(): boolean {
    return this.figures.size === this.members.length;
  }

  /** Who wears an avatar. */
  get dressed(): string[] {
    return this.members.filter(({ wears }) => wears).map(({ part }) => part.id);
  }

  /** What the user should know about the cast, or nothing when all are on stage. */
  get news(): string {
    const failed = this.members.find(({ order }) => order.error);
    if (failed) return `Could not load the avatar of ${failed.part.name}: ${failed.order.error}`;
    const orders = [...new Set(this.members.map(({ order }) => order))];
    const loaded = orders.filter(({ outfit }) => outfit).length;
    return loaded < orders.length ? `Loading avatars: ${loaded} of ${orders.length} ready…` : "";
  }

  /** It settles when every model has loaded or failed. */
  async setCast(parts: Part[]): Promise<void> {
    const before = new Map(this.members.map((member) => [member.part.id, member]));
    for (const [address, { error }] of this.orders) if (error) this.orders.delete(address);
    this.figures.clear();
    this.poses = undefined;
    this.members = parts.map((part) => {
      const [order, known] = [this.order(part.avatar), before.get(part.id)];
      if (known?.order !== order) return { part, order, pixels: 0, wears: false };
      if (known.figure) this.figures.set(part.id, known.figure);
      return { ...known, part };
    });
    await Promise.all(new Set(this.members.map(({ order }) => order.settled)));
  }

  setFrame(poses: Poses): void {
    this.poses = poses;
    for (const [index, member] of this.members.entries()) {
      const [bones, outfit] = [poses.bones(index), member.order.outfit];
      if (!bones || !outfit) continue;
      if (!member.figure) {
        member.figure = new Figure(outfit.model);
        this.figures.set(member.part.id, member.figure);
      }
      member.figure.setBones(bones);
    }
  }

  /** For the camera as it now stands. `leads` wear their avatars however far off they are. */
  dress(view: View, leads: (string | undefined)[] = []): void {
    const { poses, members } = this;
    // Between a new cast and its first frame, the picture stays as it was.
    if (!poses) return;
    const sees = view.sight();
    const seen = new Set<Member>();
    for (const member of members) {
      if (!member.figure) continue;
      const [hips, { heightM }] = [member.figure.place("hips"), member.figure.model];
      if (sees(hips, REACH.shadow * heightM)) seen.add(member);
      // One who walks along the edge of the picture keeps its avatar.
      const isIn = member.wears ? seen.has(member) : sees(hips, REACH.body * heightM);
      if (leads.includes(member.part.id)) member.pixels = Infinity;
      else member.pixels = isIn ? PERSON_M / view.metresPerPixel(hips) : 0;
    }
    const wearing = new Set(wearers(members, this.quality.mostAvatars));
    for (const member of members) member.wears = wearing.has(member);
    for (const order of this.orders.values()) {
      const worn: Pose[] = [];
      const standingIn: Figure[] = [];
      for (const [index, member] of members.entries()) {
        if (member.order !== order || !member.figure) continue;
        const pose = member.wears && poses.actor(index);
        if (pose) worn.push(pose);
        else if (seen.has(member)) standingIn.push(member.figure);
      }
      order.outfit?.show(worn, standingIn, view.metresPerPixel());
    }
  }

  private order(address: string): Order {
    const order: Order = this.orders.get(address) ?? {
      settled: loadModel(this.locate(address), this.channels, this.quality).then(
        (model) => {
          order.outfit = new Outfit(model);
          this.add(order.outfit);
        },
        (error: Error) => {
          // The loader's own message for a refused request would put the access token on screen.
          order.error =
            "response" in error
              ? `the server answered ${(error.response as Response).status}`
              : error.message;
        },
      ),
    };
    this.orders.set(address, order);
    return order;
  }
}
