// Names and numbers, as the desk writes them.

export const CLICK = matchMedia("(pointer: coarse)").matches ? "Tap" : "Click";

/** From snake case, as on the wire. */
export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

export function titled(name: string): string {
  return name.charAt(0).toUpperCase() + spaced(name.slice(1));
}

/** Two decimals, and never "-0.00". */
export function level(value: number): string {
  return value.toFixed(2).replace("-0.00", "0.00");
}

/** Such as 1:05, or with a decimal 1:05.3. */
export function clock(seconds: number, decimals = 0): string {
  const whole = Math.floor(seconds * 10 ** decimals + 1e-6) / 10 ** decimals;
  return `${Math.floor(whole / 60)}:${(whole % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0")}`;
}

export function takeTitle(fileName: string): string {
  return fileName.replace(/\.take$/, "");
}
