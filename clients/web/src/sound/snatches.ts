import { takePath } from "../net/api";
import { request } from "../net/server";
import { pageS } from "./clock";
import { speakers } from "./speakers";

/** About a syllable. Snatches overlap by their fades. */
const SNATCH = { seconds: 0.11, fadeS: 0.015, restS: 0.08 };
const STRETCH_S = 10;
const KEPT_STRETCHES = 30;
/** A snatch whose sound took longer than this to fetch would come after the hand had moved on. */
const STALE_S = 0.4;

/** Plays a moment of a take's sound wherever its timeline is dragged. */
export class Snatches {
  private readonly stretches = new Map<number, Promise<AudioBuffer>>();
  private playedAtS = -Infinity;

  constructor(private readonly take: string) {}

  async play(takeS: number): Promise<void> {
    const askedS = pageS();
    const fromS = Math.floor(takeS / STRETCH_S) * STRETCH_S;
    const buffer = await this.stretch(fromS);
    const { output, context } = speakers;
    if (!output || pageS() - askedS > STALE_S || pageS() - this.playedAtS < SNATCH.restS) return;
    this.playedAtS = pageS();
    const nowS = context.currentTime;
    const fade = new GainNode(context, { gain: 0 });
    fade.gain
      .setValueAtTime(0, nowS)
      .linearRampToValueAtTime(1, nowS + SNATCH.fadeS)
      .setValueAtTime(1, nowS + SNATCH.seconds - SNATCH.fadeS)
      .linearRampToValueAtTime(0, nowS + SNATCH.seconds);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(fade).connect(output);
    source.start(nowS, takeS - fromS, SNATCH.seconds);
  }

  private stretch(fromS: number): Promise<AudioBuffer> {
    const stretch = this.stretches.get(fromS) ?? this.fetch(fromS);
    this.stretches.delete(fromS);
    this.stretches.set(fromS, stretch);
    const [leastRecent] = this.stretches.keys();
    if (this.stretches.size > KEPT_STRETCHES) this.stretches.delete(leastRecent ?? 0);
    return stretch;
  }

  private async fetch(fromS: number): Promise<AudioBuffer> {
    const path = `${takePath(this.take)}/sound?start=${fromS}&seconds=${STRETCH_S + SNATCH.seconds}`;
    return speakers.context.decodeAudioData(await (await request(path)).arrayBuffer());
  }
}
