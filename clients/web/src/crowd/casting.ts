// Who in a crowd wears an avatar.

/** Smaller than this in the picture, a stand-in can hardly be told from an avatar. */
const LEAST_PIXELS = 110;
/** An avatar is kept until someone else is this much larger, so that nobody flickers between the two. */
const KEEPING = 1.25;

export interface Candidate {
  /** Its height in the picture: 0 if it is outside, and infinite if it must wear an avatar. */
  pixels: number;
  wears: boolean;
}

/** Up to `most` of the largest. In a cast of no more than that, it is everyone. */
export function wearers<Each extends Candidate>(cast: Each[], most: number): Each[] {
  if (cast.length <= most) return cast;
  const claim = ({ pixels, wears }: Candidate) => Math.min(pixels * (wears ? KEEPING : 1), Number.MAX_VALUE);
  const large = cast.filter((candidate) => claim(candidate) >= LEAST_PIXELS);
  return large.sort((a, b) => claim(b) - claim(a)).slice(0, most);
}
