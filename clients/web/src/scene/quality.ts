export interface Quality {
  antialias: boolean;
  shadowMapPixels: number;
  /** Whether wide shots use fewer triangles. */
  simplify: boolean;
  /** In a larger cast, the rest are stand-ins. */
  mostAvatars: number;
  /** The most drawn pixels across one CSS pixel. */
  maxPixelRatio: number;
  /** Whether the picture is painted out of sight, and read when it is finished. */
  offscreen: boolean;
}

export const HIGH: Quality = {
  antialias: true,
  shadowMapPixels: 2048,
  simplify: false,
  mostAvatars: 16,
  maxPixelRatio: 2,
  offscreen: false,
};
export const LOW: Quality = {
  antialias: false,
  shadowMapPixels: 512,
  simplify: true,
  mostAvatars: 8,
  maxPixelRatio: 1,
  offscreen: true,
};
export const STUDIO: Quality = {
  antialias: true,
  shadowMapPixels: 1024,
  simplify: true,
  mostAvatars: 64,
  maxPixelRatio: 1,
  offscreen: true,
};

const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|softpipe|software|basic render/i;

/** The quality asked for by name, or else the one that suits this machine. */
export function chooseQuality(name: string | null): Quality {
  if (name === "high") return HIGH;
  return name === "low" || rendersInSoftware() ? LOW : HIGH;
}

/** Asks a spare context, because antialiasing is fixed when the real one is made. */
function rendersInSoftware(): boolean {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) return true;
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  return SOFTWARE_RENDERERS.test(gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
}
