// Put into the page before its own scripts. It records what Web Audio really renders, and when that is heard.
const RECORDER = `registerProcessor("ear", class extends AudioWorkletProcessor {
  frame = -128;
  process([[left, right = left]]) {
    // Chromium now and then leaves currentFrame as it was for the block before.
    this.frame = Math.max(this.frame + 128, currentFrame);
    if (left?.some((sample) => sample !== 0)) this.port.postMessage([this.frame, [...left], [...right]]);
    return true;
  }
});`;

window.ear = { blocks: [], clocks: [] };

window.AudioContext = class extends AudioContext {
  constructor() {
    super();
    const tap = new GainNode(this);
    tap.connect(this.destination);
    Object.defineProperty(this, "destination", { value: tap });
    this.audioWorklet.addModule(URL.createObjectURL(new Blob([RECORDER], { type: "text/javascript" }))).then(() => {
      const recorder = new AudioWorkletNode(this, "ear", { numberOfOutputs: 0 });
      recorder.port.onmessage = ({ data }) => {
        const { contextTime, performanceTime } = this.getOutputTimestamp();
        ear.blocks.push(data);
        ear.clocks.push((Date.now() - performance.now() + performanceTime) / 1000 - contextTime);
      };
      tap.connect(recorder);
      ear.rate = this.sampleRate;
    });
  }
};

// As in a hidden tab, nothing is drawn. Drawing in software would starve the sound, and age the picture.
if (!location.search.includes("drawn")) window.requestAnimationFrame = () => 0;
