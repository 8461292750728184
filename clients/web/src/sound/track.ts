import type { Piece } from "../net/wire";
import { resample } from "./resample";

const FADE_S = 0.02;
/** Web Audio needs this long to act on what it is told. */
const NOTICE_S = 0.015;
/** How far the sound may be from the stage clock before it is moved. While it sounds, a move can be heard. */
const DRIFT_S = { quiet: 0.012, sounding: 0.035 };
/** A clip that misses its start by less plays late, and keeps its first syllable. */
const MAX_LATE_S = 0.12;
/** The user's delay can be raised by this much in the middle of a piece. */
const KEPT_S = 0.3;
const PAN_EASE_S = 0.1;

/** Pieces that are scheduled against one reading of the clock, and so join without a gap. */
interface Run {
  /** The context's time less the stage's. */
  offsetS: number;
  lateS: number;
  gain: GainNode;
  sources: Map<Piece, AudioBufferSourceNode>;
}

/** The sound of one utterance. */
export class Track {
  private pieces: Piece[] = [];
  private run: Run | undefined;
  private panner: StereoPannerNode | undefined;
  private hasPlayed = false;

  constructor(readonly actorId: string) {}

  add(piece: Piece): void {
    this.pieces.push(piece);
  }

  /** Drops what has been heard by this stage time. */
  forget(heardS: number): void {
    const over = (piece: Piece) => endOf(piece) + MAX_LATE_S + KEPT_S < heardS;
    for (const piece of this.pieces.filter(over)) this.run?.sources.delete(piece);
    this.pieces = this.pieces.filter((piece) => !over(piece));
  }

  /** Schedules all that is new, or everything again if the clock has moved. */
  play(output: AudioNode, offsetS: number, pan: number): void {
    const { context } = output;
    const soonS = context.currentTime + NOTICE_S;
    if (!this.panner) {
      this.panner = new StereoPannerNode(context, { pan });
      this.panner.connect(output);
    }
    if (Math.abs(pan - this.panner.pan.value) > 0.01) this.panner.pan.setTargetAtTime(pan, soonS, PAN_EASE_S);
    if (this.run && this.hasDrifted(this.run, offsetS, soonS)) this.stop();
    if (this.pieces.length) this.run ??= this.begin(this.panner, offsetS, soonS);
    for (const piece of this.pieces) if (this.run && !this.run.sources.has(piece)) schedule(this.run, piece);
  }

  /** Fades out, at this stage time or as soon after it as can be. */
  stop(atS = -Infinity): void {
    if (!this.run) return;
    const { gain, offsetS, sources } = this.run;
    const fromS = Math.max(atS + offsetS, gain.context.currentTime + NOTICE_S);
    gain.gain.setTargetAtTime(0, fromS, FADE_S / 3);
    for (const source of sources.values()) source.stop(fromS + 3 * FADE_S);
    this.run = undefined;
  }

  private hasDrifted(run: Run, offsetS: number, soonS: number): boolean {
    const stageS = soonS - run.offsetS - run.lateS;
    const near = (piece: Piece) => piece.startS < stageS + DRIFT_S.sounding && stageS < endOf(piece);
    return Math.abs(offsetS - run.offsetS) > (this.pieces.some(near) ? DRIFT_S.sounding : DRIFT_S.quiet);
  }

  private begin(panner: AudioNode, offsetS: number, soonS: number): Run {
    const [first] = this.pieces;
    const missedS = first?.firstSample === 0 && !this.hasPlayed ? soonS - offsetS - first.startS : 0;
    const lateS = missedS > 0 && missedS <= MAX_LATE_S ? missedS : 0;
    const gain = new GainNode(panner.context, { gain: 0 });
    gain.gain.setTargetAtTime(1, soonS, FADE_S / 3);
    gain.connect(panner);
    this.hasPlayed = true;
    return { offsetS, lateS, gain, sources: new Map() };
  }
}

function schedule(run: Run, piece: Piece): void {
  const { context } = run.gain;
  const rate = context.sampleRate;
  const { first, samples } = resample(piece, rate);
  const buffer = context.createBuffer(1, samples.length, rate);
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(run.gain);
  // In whole samples, so that Web Audio has nothing to interpolate.
  const due = first + Math.round((run.offsetS + run.lateS) * rate);
  const start = Math.max(due, Math.round((context.currentTime + NOTICE_S) * rate));
  source.start(start / rate, (start - due) / rate);
  run.sources.set(piece, source);
}

function endOf(piece: Piece): number {
  return piece.startS + piece.pcm.length / piece.sampleRate;
}
