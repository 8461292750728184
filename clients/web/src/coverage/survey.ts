// Reads what coverage needs from the posed avatars and the placed set.
import { Vector3 } from "three";
import type { Avatar } from "../scene/avatar";
import type { Piece } from "../scene/piece";
import type { Player, Solid } from "./scene";

export function playerIn(avatar: Avatar, id: string, emotions: ArrayLike<number>): Player {
  const { eyesM, crownM } = avatar.head;
  return {
    id,
    eyes: avatar.place("head", eyesM),
    ahead: avatar
      .place("head", new Vector3(0, 0, 1))
      .sub(avatar.place("head"))
      .normalize(),
    hips: avatar.place("hips"),
    crownM,
    feeling: Math.max(0, ...Array.from(emotions)),
  };
}

/** Props are left out: a cup at the lips belongs in the picture. */
export function solidsIn(pieces: Piece[]): Solid[] {
  return pieces
    .filter(({ thing }) => thing.kind === "obstacle" || thing.kind === "seat")
    .map((piece) => ({ box: piece.ownBox(), toOwn: piece.matrix.clone().invert() }));
}
