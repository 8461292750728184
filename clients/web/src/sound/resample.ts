import type { Piece } from "../net/wire";

const LOBES = 8;
const STEPS = 512;
const FULL_SCALE = 32767;
/** One side of a sinc under a Hann window, with `STEPS` values in each lobe. */
const SINC = Float32Array.from({ length: LOBES * STEPS + 1 }, (_, step) => {
  const x = (Math.PI * step) / STEPS;
  return (step ? Math.sin(x) / x : 1) * Math.cos(x / (2 * LOBES)) ** 2;
});

/**
 * A piece at another rate, and the place of its first sample, counted from stage time zero.
 *
 * Web Audio resamples each buffer by itself, which clicks between pieces. Here each keeps the filter's tails,
 * so the sum of back-to-back pieces is exactly their whole.
 */
export function resample(piece: Piece, rate: number): { first: number; samples: Float32Array<ArrayBuffer> } {
  const { pcm, sampleRate, startS } = piece;
  const bandwidth = Math.min(1, rate / sampleRate);
  const reach = LOBES / bandwidth;
  const first = Math.ceil((startS - reach / sampleRate) * rate);
  const samples = new Float32Array(Math.ceil(((pcm.length + 2 * reach) * rate) / sampleRate));
  for (let i = 0; i < samples.length; i++) {
    const position = ((first + i) / rate - startS) * sampleRate;
    const last = Math.min(pcm.length - 1, Math.floor(position + reach));
    let sum = 0;
    for (let j = Math.max(0, Math.ceil(position - reach)); j <= last; j++) {
      sum += (pcm[j] ?? 0) * (SINC[Math.round(Math.abs(position - j) * bandwidth * STEPS)] ?? 0);
    }
    samples[i] = (sum * bandwidth) / FULL_SCALE;
  }
  return { first, samples };
}
