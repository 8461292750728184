const PALETTE = ["#7fb8f0", "#e6b566", "#8fd1a6", "#e79ac0", "#b6a2f2", "#6fd3d0", "#f0a07e", "#c5cf7a"];
/** Kindred emotions share a hue. */
const FAMILIES = {
  "#f0c860": ["joy", "happy_for", "satisfaction", "gratification", "pleasure"],
  "#7fb0f0": ["distress", "pity", "disappointment", "fears_confirmed", "dominance"],
  "#f08578": ["anger", "hate", "resentment", "reproach", "arousal"],
  "#b6a2f2": ["fear"],
  "#f2a66a": ["pride", "gloating"],
  "#e79ac0": ["shame", "remorse", "love"],
  "#6fd3d0": ["surprise", "hope", "relief"],
  "#9fd088": ["disgust", "contempt", "admiration", "gratitude"],
};
const given = new Map(
  Object.entries(FAMILIES).flatMap(([colour, names]) => names.map((name) => [name, colour])),
);
let others = 0;

/** A name keeps its colour in faders, plots and the timeline. */
export function colourOf(name: string): string {
  if (!given.has(name)) given.set(name, PALETTE[others++ % PALETTE.length] ?? "");
  return given.get(name) ?? "";
}
