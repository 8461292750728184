// The studio page draws one given frame on demand, and covers a take, for server/pictures/studio.py.
import type { Vector3Tuple } from "three";
import { heldBy } from "./coverage/composing";
import { Coverage, type Covered } from "./coverage/coverage";
import type { Scene } from "./coverage/scene";
import { playerIn, solidsIn } from "./coverage/survey";
import type { News } from "./coverage/talk";
import { Troupe } from "./crowd/troupe";
import { Scenery } from "./live/scenery";
import type { Channels, Pose } from "./pose";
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
  figures: (Pose & { avatarUrl: string; id: string; emotions: number[] })[];
  things: (Thing & Place)[];
}

const view = new View(document.createElement("canvas"), STUDIO);
const scenery = new Scenery();
view.scene.add(scenery);
const coverage = new Coverage();
let troupe: Troupe | undefined;

/** Figures without ids are known from one picture to the next by their order. */
async function posed(
  channels: Channels,
  figures: (Pose & { avatarUrl: string; id?: string })[],
): Promise<Troupe> {
  troupe ??= new Troupe(channels, STUDIO);
  view.scene.add(troupe);
  await troupe.setCast(
    figures.map(({ avatarUrl, id }, index) => ({
      id: id ?? `${index}`,
      name: id ?? "a figure",
      avatar: avatarUrl,
    })),
  );
  if (troupe.news) throw new Error(troupe.news);
  troupe.setFrame({ bones: (index) => figures[index], actor: (index) => figures[index] });
  return troupe;
}

/** Returns the picture as a PNG data URL. */
async function drawShot(shot: Shot): Promise<string> {
  view.camera.position.fromArray(shot.camera.position);
  view.camera.fov = shot.camera.fovDegrees;
  view.target.fromArray(shot.camera.target);
  view.resize(...shot.sizePixels);
  (await posed(shot.channels, shot.figures)).dress(view);
  arrange(shot.things);
  view.draw();
  return (shot.subtitle ? subtitled(view.canvas, shot.subtitle) : view.canvas).toDataURL("image/png");
}

/** The camera for each moment. Each call goes on from the one before. */
async function cover(channels: Channels, aspect: number, moments: Moment[]): Promise<object[]> {
  const cameras = [];
  for (const moment of moments) {
    if (moment.cut) coverage.restart();
    for (const event of moment.events) coverage.hear(event);
    const scene = await sceneAt(channels, aspect, moment);
    cameras.push(described(coverage.follow(scene), scene));
  }
  return cameras;
}

async function coverSpeaker(
  channels: Channels,
  aspect: number,
  moment: Moment,
  speaker: string,
): Promise<object> {
  const scene = await sceneAt(channels, aspect, moment);
  return described(coverage.still(scene, speaker), scene);
}

async function sceneAt(
  channels: Channels,
  aspect: number,
  { timeS, figures, things }: Moment,
): Promise<Scene> {
  const placed = (await posed(channels, figures)).figures;
  const players = figures.flatMap(({ id, emotions }) => {
    const figure = placed.get(id);
    return figure ? playerIn(figure, id, emotions) : [];
  });
  arrange(things);
  return { timeS, aspect, players, solids: solidsIn(scenery.pieces) };
}

function described(covered: Covered, scene: Scene): object {
  const held = heldBy(covered, scene).map(({ id }) => id);
  return { ...covered, held, position: covered.position.toArray(), target: covered.target.toArray() };
}

function arrange(things: (Thing & Place)[]): void {
  scenery.setThings(things.map(({ id, kind, shape, size }) => ({ id, kind, shape, size })));
  scenery.setFrame({ place: (index) => things[index] });
}

Object.assign(window, { drawShot, cover, coverSpeaker });
