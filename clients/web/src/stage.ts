// The live page. The socket, the controls and the picture each run at their own pace.
import { Desk } from "./controls/desk";
import { byId } from "./controls/dom";
import { showStatus, warn } from "./controls/notices";
import { Theatre } from "./live/theatre";
import { Connection } from "./net/connection";
import { throttleCues } from "./net/throttle";
import { chooseQuality } from "./scene/quality";

const READOUTS_PER_SECOND = 20;

const theatre = openTheatre();
let connectionNews = "Connecting…";

const desk = new Desk(
  throttleCues((cue) => connection.send(cue)),
  () => theatre.view.camera.position.toArray(),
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
  },
  cueFailed: (error) => warn(`A cue failed: ${error}`),
  disconnected(reason) {
    connectionNews = reason;
    desk.setEnabled(false);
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

function updateReadouts(): void {
  showStatus(connectionNews || theatre.troupe.news);
  if (connection.frame) desk.show(connection.frame);
}

async function drawForever(): Promise<never> {
  let beforeMs = performance.now();
  while (true) {
    const nowMs = await new Promise<number>(requestAnimationFrame);
    const { frame } = connection;
    await theatre.draw(Math.max(0, nowMs - beforeMs) / 1000, frame, desk);
    beforeMs = nowMs;
    // End-to-end tests wait on these.
    document.body.dataset.ready = `${frame !== undefined && theatre.troupe.complete}`;
    if (frame) document.body.dataset.tick = `${frame.tick}`;
  }
}

connection.open();
setInterval(updateReadouts, 1000 / READOUTS_PER_SECOND);
void drawForever();
