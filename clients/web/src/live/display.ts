import type { Quality } from "../scene/quality";
import { View } from "../scene/view";

const POLL_MS = 10;

/**
 * Puts a view on the page's canvas.
 *
 * A browser with no GPU freezes the page until a visible WebGL canvas is painted, and with it the socket and
 * the controls. So a slow view is painted out of sight, and copied over when it is finished.
 */
export class Display {
  readonly view: View;
  private readonly copy: CanvasRenderingContext2D | null;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly quality: Quality,
    transparent: boolean,
  ) {
    this.copy = quality.offscreen ? canvas.getContext("2d", { alpha: transparent }) : null;
    this.view = new View(this.copy ? document.createElement("canvas") : canvas, quality, transparent);
  }

  /** Matches the view to the size of the canvas on the page. */
  fit(): void {
    const ratio = Math.min(devicePixelRatio, this.quality.maxPixelRatio);
    const drawn = (cssPixels: number) => Math.max(1, Math.round(cssPixels * ratio));
    this.view.resize(drawn(this.canvas.clientWidth), drawn(this.canvas.clientHeight));
  }

  async draw(): Promise<void> {
    this.view.draw();
    if (!this.copy) return;
    const { canvas: painted } = this.view;
    await finished(painted.getContext("webgl2"));
    this.canvas.width = painted.width;
    this.canvas.height = painted.height;
    this.copy.drawImage(painted, 0, 0);
  }
}

/** Waits for the commands given so far, without blocking. A lost context has nothing to wait for. */
async function finished(gl: WebGL2RenderingContext | null): Promise<void> {
  const fence = gl?.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (!gl || !fence) return;
  gl.flush();
  while (gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  gl.deleteSync(fence);
}
