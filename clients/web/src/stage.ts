// The live page. The socket, the controls and the picture each run at their own pace.
import { Desk } from "./controls/desk";
import { byId } from "./controls/dom";
import { showStatus, warn } from "./controls/notices";
import { Scene } from "./controls/scene";
import { Wardrobe } from "./controls/wardrobe";
import { Theatre } from "./live/theatre";
import { Connection } from "./net/connection";
import { throttleCues } from "./net/throttle";
import { chooseQuality } from "./scene/quality";
import { Soundtrack } from "./sound/soundtrack";

const READOUTS_PER_SECOND = 20;

const theatre = openTheatre();
let connectionNews = "Connecting…";

const desk = new Desk(
  throttleCues((cue) => connection.send(cue)),
  () => theatre.view.camera.position.toArray(),
  hushAll,
);

const soundtrack = new Soundtrack(
  (actorId) => desk.nameOf(actorId),
  (actorId) => theatre.screenX(actorId),
);

const scene = new Scene((cue) => connection.send(cue), hushAll);

const wardrobe = new Wardrobe(
  () => desk.actorId,
  (cue) => connection.send(cue),
);

const connection = new Connection({
  hello(hello) {
    connectionNews = "";
    theatre.reset(hello);
    desk.reset(hello);
  },
  cast({ actors, things }) {
    document.body.dataset.ready = "false";
    theatre.troupe.setCast(actors);
    theatre.scenery.setThings(things);
    desk.setCast(actors);
    scene.setCast(actors);
  },
  frame: (frame) => soundtrack.follow(frame),
  sound: (news) => soundtrack.receive(news),
  report: (report) => scene.hear(report),
  cueFailed: (error) => warn(`A cue failed: ${error}`),
  disconnected(reason) {
    connectionNews = reason;
    desk.setEnabled(false);
    soundtrack.reset();
  },
});

function openTheatre(): Theatre {
  const quality = chooseQuality(new URLSearchParams(location.search).get("quality"));
  try {
    return new Theatre(byId("picture", HTMLCanvasElement), quality, (picked, doubled) =>
      desk.click(picked, doubled),
    );
  } catch (error) {
    showStatus("The stage needs WebGL 2. Turn on graphics acceleration, or try another browser.");
    throw error;
  }
}

function hushAll(): void {
  scene.stop();
  connection.send(desk.actorIds.map((actor) => ({ cue: "hush", actor })));
}

function updateReadouts(): void {
  showStatus(connectionNews || wardrobe.news || theatre.troupe.news);
  if (connection.frame) desk.show(connection.frame);
}

async function drawForever(): Promise<never> {
  let beforeMs = performance.now();
  while (true) {
    const nowMs = await new Promise<number>(requestAnimationFrame);
    const { frame } = connection;
    const dtS = Math.max(0, nowMs - beforeMs) / 1000;
    await theatre.draw(dtS, frame, desk);
    if (frame && connection.frame) soundtrack.drew(frame, dtS);
    beforeMs = nowMs;
    // End-to-end tests wait on these.
    document.body.dataset.ready = `${frame !== undefined && theatre.troupe.complete}`;
    if (frame) document.body.dataset.tick = `${frame.tick}`;
  }
}

connection.open();
setInterval(updateReadouts, 1000 / READOUTS_PER_SECOND);
void drawForever();
