import { Group } from "three";
import type { Frame } from "../net/wire";
import { Piece } from "../scene/piece";
import type { Thing } from "../thing";

/** Keeps one piece for each thing of the set. */
export class Scenery extends Group {
  /** In frame order, by their whole description, since a thing with a new shape needs a new piece. */
  private known = new Map<string, Piece>();

  /** The pieces that have been placed. */
  get pieces(): Piece[] {
    return [...this.known.values()].filter(({ parent }) => parent);
  }

  setThings(things: Thing[]): void {
    const before = this.known;
    this.known = new Map();
    for (const thing of things) {
      const description = JSON.stringify(thing);
      this.known.set(description, before.get(description) ?? new Piece(thing));
    }
    for (const [description, piece] of before) if (!this.known.has(description)) piece.discard();
  }

  setFrame(frame: Pick<Frame, "place">): void {
    for (const [index, piece] of [...this.known.values()].entries()) {
      const place = frame.place(index);
      if (!place) continue;
      piece.setPlace(place);
      // Added only now, so that nothing is seen at the origin.
      if (!piece.parent) this.add(piece);
    }
  }
}
