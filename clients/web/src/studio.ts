// The studio page draws one given frame on demand, for server/pictures/studio.py.
import type { Vector3Tuple } from "three";
import type { Channels, Pose } from "./pose";
import { Avatar } from "./scene/avatar";
import { loadModel, type Model } from "./scene/model";
import { Piece } from "./scene/piece";
import { STUDIO } from "./scene/quality";
import { View } from "./scene/view";
import type { Place, Thing } from "./thing";

interface Shot {
  channels: Channels;
  figures: (Pose & { avatarUrl: string })[];
  things: (Thing & Place)[];
  camera: { position: Vector3Tuple; target: Vector3Tuple; fovDegrees: number };
  sizePixels: [width: number, height: number];
}

const view = new View(document.createElement("canvas"), STUDIO);
/** Avatars are kept between shots. A model has as many as the most that one shot has needed. */
const wardrobe = new Map<string, { model: Model; avatars: Avatar[] }>();

async function unusedAvatar(url: string, channels: Channels): Promise<Avatar> {
  const entry = wardrobe.get(url) ?? { model: await loadModel(url, channels, STUDIO), avatars: [] };
  wardrobe.set(url, entry);
  let avatar = entry.avatars.find(({ root }) => root.parent === null);
  if (!avatar) {
    avatar = new Avatar(entry.model);
    entry.avatars.push(avatar);
  }
  return avatar;
}

/** Returns the picture as a PNG data URL. */
async function drawShot(shot: Shot): Promise<string> {
  view.camera.position.fromArray(shot.camera.position);
  view.camera.fov = shot.camera.fovDegrees;
  view.target.fromArray(shot.camera.target);
  view.resize(...shot.sizePixels);
  for (const { avatars } of wardrobe.values()) {
    for (const { root } of avatars) root.removeFromParent();
  }
  for (const figure of shot.figures) {
    const avatar = await unusedAvatar(figure.avatarUrl, shot.channels);
    avatar.setPose(figure);
    avatar.fitDetail(view.metresPerPixel());
    view.scene.add(avatar.root);
  }
  const pieces = shot.things.map((thing) => {
    const piece = new Piece(thing);
    piece.setPlace(thing);
    view.scene.add(piece);
    return piece;
  });
  view.draw();
  for (const piece of pieces) piece.discard();
  return view.canvas.toDataURL("image/png");
}

Object.assign(window, { drawShot });
