// Joins the connection to the picture and the sound. Each runs at its own pace.
import { effect, signal } from "@preact/signals";
import { Coverage } from "../coverage/coverage";
import type { Picked } from "../live/picking";
import { type Focus, Theatre } from "../live/theatre";
import { pageQuery } from "../net/server";
import { chooseQuality } from "../scene/quality";
import { Soundtrack } from "../sound/soundtrack";
import { remembered } from "./remembered";
import { connection } from "./stage";

const NO_WEBGL = "The picture needs WebGL 2. Turn on graphics acceleration, or try another browser.";

export const wantedQuality = remembered("quality");
/** What the user should know about the picture, or nothing. */
export const pictureNews = signal("");
export let theatre: Theatre | undefined;
export const soundtrack = new Soundtrack((actorId) => theatre?.screenX(actorId) ?? 0);

export interface Staging {
  transparent: boolean;
  focus(): Focus;
  click(picked: Picked, event: MouseEvent): void;
}

export function openPicture(canvas: HTMLCanvasElement, { transparent, focus, click }: Staging): void {
  const quality = chooseQuality(pageQuery.get("quality") ?? wantedQuality.value);
  const mostAvatars = Number.parseInt(pageQuery.get("avatars") ?? "", 10);
  try {
    theatre = new Theatre(
      canvas,
      mostAvatars > 0 ? { ...quality, mostAvatars } : quality,
      transparent,
      click,
    );
  } catch {
    pictureNews.value = NO_WEBGL;
    return;
  }
  effect(() => {
    document.body.dataset.ready = "false";
    if (connection.hello.value) theatre?.setCast(connection.hello.value, connection.cast.value);
    // At once, since the first picture can take seconds.
    pictureNews.value = theatre?.troupe?.news ?? "";
  });
  void drawForever(theatre, focus);
}

async function drawForever(theatre: Theatre, focus: () => Focus): Promise<never> {
  let beforeMs = performance.now();
  while (true) {
    const nowMs = await new Promise<number>(requestAnimationFrame);
    const { frame } = connection;
    const dtS = Math.max(0, nowMs - beforeMs) / 1000;
    await theatre.draw(dtS, frame, focus());
    if (frame && connection.frame) soundtrack.drew(frame, dtS);
    beforeMs = nowMs;
    pictureNews.value = theatre.troupe?.news ?? "";
    // End-to-end tests wait on these.
    document.body.dataset.ready = `${Boolean(frame && connection.frame && theatre.troupe?.complete)}`;
    document.body.dataset.dressed = theatre.troupe?.dressed.join(" ");
    if (frame) document.body.dataset.tick = `${frame.tick}`;
  }
}

connection.listen({
  frame: (frame) => soundtrack.follow(frame),
  sound: (news) => soundtrack.receive(news),
  closed: () => soundtrack.reset(),
});

connection.listen({
  frame: (frame) => frame.isCut && theatre?.coverage.restart(),
  event: (event) => theatre?.coverage.hear(event),
  closed() {
    if (theatre) theatre.coverage = new Coverage();
  },
});
