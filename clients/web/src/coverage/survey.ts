// Reads what coverage needs from the posed figures and the placed set.
import { Vector3 } from "three";
import type { Figure } from "../crowd/figure";
import type { Piece } from "../scene/piece";
import type { Player, Solid } from "./scene";

export function playerIn(figure: Figure, id: string, emotions: ArrayLike<number>): Player {
  const { eyesM, crownM } = figure.head;
  return {
    id,
    eyes: figure.place("head", eyesM),
    ahead: figure
      .place("head", new Vector3(0, 0, 1))
      .sub(figure.place("head"))
      .normalize(),
    hips: figure.place("hips"),
    crownM,
    feeling: Math.max(0, ...Array.from(emotions)),
  };
}

/** Props are left out: a cup at the lips belongs in the picture. */
export function solidsIn(pieces: Piece[]): Solid[] {
  return pieces
    .filter(
      ({ thing }) => thing.kind === "obstacle" || thing.kind === "seat" || thing.shape.endsWith("_leaf"),
    )
    .map((piece) => ({ box: piece.ownBox(), toOwn: piece.matrix.clone().invert() }));
}
