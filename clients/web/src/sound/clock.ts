import type { Frame } from "../net/wire";

/** A change of more than this between two frames is a stall or a seek, and is followed at once. */
const JUMP_S = 0.1;
const READINGS = { transit: 120, slip: 12 };

/** The lead of one clock over another, from readings that a delay can only make too low. */
export class Lead {
  private readings: number[] = [];

  constructor(private readonly kept: number) {}

  get seconds(): number {
    return Math.max(...this.readings);
  }

  /** With a `jumpS`, a reading that far from the last one starts afresh. */
  read(seconds: number, jumpS = Infinity): void {
    const jumped = Math.abs(seconds - (this.readings.at(-1) ?? seconds)) > jumpS;
    this.readings = [...(jumped ? [] : this.readings.slice(1 - this.kept)), seconds];
  }
}

/**
 * Stage time, as the frames tell it. Each frame's wall-clock time parts a slip of the stage, which must be
 * followed, from a delay on the way here, which must not.
 */
export class StageClock {
  private readonly serverOverPage = new Lead(READINGS.transit);
  private readonly stageOverServer = new Lead(READINGS.slip);

  get nowS(): number {
    return pageS() + this.serverOverPage.seconds + this.stageOverServer.seconds;
  }

  follow(frame: Frame): void {
    this.serverOverPage.read(frame.wallClockS - pageS());
    this.stageOverServer.read(frame.timeS - frame.wallClockS, JUMP_S);
  }
}

export function pageS(): number {
  return performance.now() / 1000;
}
