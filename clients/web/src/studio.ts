// The studio page draws one given frame on demand, and covers a take, for server/pictures/studio.py.
import type { Vector3Tuple } from "three";
import { Coverage } from "./coverage/coverage";
import { playerIn, solidsIn } from "./coverage/survey";
import type { News } from "./coverage/talk";
import { Scenery } from "./live/scenery";
import type { Channels, Pose } from "./pose";
import { Avatar } from "./scene/avatar";
import { loadModel, type Model } from "./scene/model";
import { STUDIO } from "./scene/quality";
import { View } from "./scene/view";
import { subtitled } from "./subtitle";
import type { Place, Thing } from "./thing";

interface Shot {
  channels: Channels;
  figures: (Pose & { avatarUrl: string })[];
  things: (Thing & Place)[];
  camera: { position: Vector3Tuple; target: Vector3Tuple; fovDegrees: number };
  sizePixels: [width: number, height: number];
  subtitle: string;
}

interface Moment {
  timeS: number;
  cut: boolean;
  /** Those since the moment before. */
  events: News[];
  figures: (Omit<Pose, "face"> & { avatarUrl: string; id: string; emotions: number[] })[];
  things: (Thing & Place)[];
}

const view = new View(document.createElement("canvas"), STUDIO);
const scenery = new Scenery();
view.scene.add(scenery);
const coverage = new Coverage();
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
  clearStage();
  for (const figure of shot.figures) {
    const avatar = await unusedAvatar(figure.avatarUrl, shot.channels);
    avatar.setPose(figure);
    avatar.fitDetail(view.metresPerPixel());
    view.scene.add(avatar.root);
  }
  arrange(shot.things);
  view.draw();
  return (shot.subtitle ? subtitled(view.canvas, shot.subtitle) : view.canvas).toDataURL("image/png");
}

/** The camera for each moment. Each call goes on from the one before. */
async function cover(channels: Channels, aspect: number, moments: Moment[]): Promise<object[]> {
  const cameras = [];
  for (const { timeS, cut, events, figures, things } of moments) {
    clearStage();
    if (cut) coverage.restart();
    for (const event of events) coverage.hear(event);
    const players = [];
    for (const figure of figures) {
      const avatar = await unusedAvatar(figure.avatarUrl, channels);
      avatar.setBones(figure);
      view.scene.add(avatar.root);
      players.push(playerIn(avatar, figure.id, figure.emotions));
    }
    arrange(things);
    const covered = coverage.follow({ timeS, aspect, players, solids: solidsIn(scenery.pieces) });
    cameras.push({ ...covered, position: covered.position.toArray(), target: covered.target.toArray() });
  }
  return cameras;
}

function arrange(things: (Thing & Place)[]): void {
  scenery.setThings(things.map(({ id, kind, shape, size }) => ({ id, kind, shape, size })));
  scenery.setFrame({ place: (index) => things[index] });
}

function clearStage(): void {
  for (const { avatars } of wardrobe.values()) {
    for (const { root } of avatars) root.removeFromParent();
  }
}

Object.assign(window, { drawShot, cover });
