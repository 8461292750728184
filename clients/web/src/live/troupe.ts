import { Group } from "three";
import { serverUrl } from "../net/server";
import type { Actor, Frame } from "../net/wire";
import type { Channels } from "../pose";
import { Avatar } from "../scene/avatar";
import { loadModel, type Model } from "../scene/model";
import type { Quality } from "../scene/quality";

interface Member {
  actor: Actor;
  avatar?: Avatar;
  /** Why the avatar could not be loaded. */
  error?: string;
}

/** Keeps one avatar for each actor in the cast, loading each file once: an address is its file's hash. */
export class Troupe extends Group {
  /** In frame order. */
  private members = new Map<string, Member>();
  private readonly models = new Map<string, Promise<Model>>();

  constructor(
    private readonly channels: Channels,
    private readonly quality: Quality,
  ) {
    super();
  }

  /** The avatars that have been posed, by actor id. */
  get avatars(): Map<string, Avatar> {
    return new Map(
      [...this.members].flatMap(([id, { avatar }]) => (avatar?.root.parent ? [[id, avatar]] : [])),
    );
  }

  avatarOf(actorId: string): Avatar | undefined {
    const avatar = this.members.get(actorId)?.avatar;
    return avatar?.root.parent ? avatar : undefined;
  }

  get complete(): boolean {
    return this.avatars.size === this.members.size;
  }

  /** What the user should know about the cast, or nothing when all are on stage. */
  get news(): string {
    const members = [...this.members.values()];
    const failed = members.find(({ error }) => error);
    const loaded = members.filter(({ avatar }) => avatar).length;
    if (failed) return `Could not load the avatar of ${failed.actor.name}: ${failed.error}`;
    return loaded < members.length ? `Loading avatars: ${loaded} of ${members.length} ready…` : "";
  }

  setCast(actors: Actor[]): void {
    const before = this.members;
    this.members = new Map();
    for (const actor of actors) {
      const known = before.get(actor.id);
      const stays = known?.actor.avatar === actor.avatar && !known.error;
      this.members.set(actor.id, stays ? known : this.recruit(actor));
    }
    for (const [id, member] of before) if (this.members.get(id) !== member) member.avatar?.dispose();
  }

  setFrame(frame: Frame): void {
    for (const [index, { avatar }] of [...this.members.values()].entries()) {
      const pose = frame.actor(index);
      if (!avatar || !pose) continue;
      avatar.setPose(pose);
      // Added only now, so that nobody is seen in the T-pose.
      if (!avatar.root.parent) this.add(avatar.root);
    }
  }

  private recruit(actor: Actor): Member {
    const member: Member = { actor };
    const path = actor.avatar;
    const model = this.models.get(path) ?? loadModel(serverUrl(path).href, this.channels, this.quality);
    this.models.set(path, model);
    model
      .then((loaded) => {
        member.avatar = new Avatar(loaded);
      })
      .catch((error: Error) => {
        // The loader's own message for a refused request would put the access token on screen.
        member.error =
          "response" in error ? `the server answered ${(error.response as Response).status}` : error.message;
        this.models.delete(path);
      });
    return member;
  }
}
