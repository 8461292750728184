import type { Clip, Frame, Piece, SoundNews } from "../net/wire";
import { Captions } from "./captions";
import { StageClock } from "./clock";
import { delayMs } from "./delay";
import { speakers } from "./speakers";
import { Track } from "./track";

/** From a drawn picture to the eye: a refresh or two. It errs long, because late lips are the worse error. */
const SCREEN_S = 0.025;
/** A picture that is older than this moves too jerkily to be matched. */
const MAX_PICTURE_AGE_S = 0.12;
const PICTURE_AGE_HALF_LIFE_S = 1;
const PAN_AT_THE_EDGE = 0.5;
/** How long a clip is remembered after its end, for the fade and for a piece that follows it. */
const LINGER_S = 0.5;

/** Plays and captions the speech, in step with the picture. */
export class Soundtrack {
  readonly captions = new Captions();
  private readonly clips = new Map<number, Clip>();
  private readonly tracks = new Map<string, Track>();
  private clock = new StageClock();
  private news: SoundNews[] = [];
  private frameS = -Infinity;
  private pictureAgeS = 0;

  /** `screenX` is from -1 at the picture's left edge to 1 at its right. */
  constructor(private readonly screenX: (actorId: string) => number) {}

  /** Keeps it for the next frame, which tells what clock it belongs to. */
  receive(news: SoundNews): void {
    this.news.push(news);
  }

  /** Frames drive the sound, since they go on arriving in a hidden tab, where timers crawl. */
  follow(frame: Frame): void {
    // A replay that goes back announces its clips again.
    if (frame.timeS < this.frameS) this.dropAll();
    this.frameS = frame.timeS;
    this.clock.follow(frame);
    for (const news of this.news.splice(0)) this.take(news);

    const heardS = this.clock.nowS - this.pictureAgeS - SCREEN_S - delayMs.value / 1000;
    const offsetS = speakers.heardS() - heardS;
    const { output } = speakers;
    this.forget(heardS);
    for (const track of this.tracks.values()) {
      if (output) track.play(output, offsetS, PAN_AT_THE_EDGE * this.screenX(track.actorId));
      else track.stop();
    }
    this.captions.show(heardS);
  }

  /** The picture's age is learnt between lines, so that a busy moment does not move the sound of one. */
  drew(frame: Frame, dtS: number): void {
    if (this.tracks.size) return;
    const ageS = Math.min(Math.max(0, this.clock.nowS - frame.timeS), MAX_PICTURE_AGE_S);
    this.pictureAgeS += (ageS - this.pictureAgeS) * (1 - 0.5 ** (dtS / PICTURE_AGE_HALF_LIFE_S));
  }

  /** For when the connection is lost or changed. */
  reset(): void {
    this.dropAll();
    this.captions.show(0);
    this.news = [];
    this.clock = new StageClock();
  }

  private take(news: SoundNews): void {
    if ("pcm" in news) this.trackOf(news)?.add(news);
    else if (news.event === "audio.clip") {
      this.clips.set(news.clip, news);
      if (!this.tracks.has(news.utterance)) this.tracks.set(news.utterance, new Track(news.actor));
      this.captions.add(news);
    } else {
      this.tracks.get(news.utterance)?.stop(news.time);
      for (const [number, clip] of this.clips)
        if (clip.utterance === news.utterance) this.clips.delete(number);
      this.tracks.delete(news.utterance);
      this.captions.clear(news.utterance);
    }
  }

  private trackOf(piece: Piece): Track | undefined {
    return this.tracks.get(this.clips.get(piece.clip)?.utterance ?? "");
  }

  private forget(heardS: number): void {
    for (const [number, clip] of this.clips) {
      if (clip.start + clip.seconds + LINGER_S < heardS) this.clips.delete(number);
    }
    const utterances = new Set([...this.clips.values()].map(({ utterance }) => utterance));
    for (const [utterance, track] of this.tracks) {
      track.forget(heardS);
      if (!utterances.has(utterance)) this.tracks.delete(utterance);
    }
  }

  private dropAll(): void {
    for (const track of this.tracks.values()) track.stop();
    this.tracks.clear();
    this.clips.clear();
    this.captions.clear();
  }
}
