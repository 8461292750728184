/** Kindred emotions share a hue. Any other name is dealt the next one. */
const FAMILIES = {
  "#7fb0f0": ["distress", "pity", "disappointment", "fears_confirmed", "dominance"],
  "#f0c860": ["joy", "happy_for", "satisfaction", "gratification", "pleasure"],
  "#9fd088": ["disgust", "contempt", "admiration", "gratitude"],
  "#f08578": ["anger", "hate", "resentment", "reproach", "arousal"],
  "#b6a2f2": ["fear"],
  "#6fd3d0": ["surprise", "hope", "relief"],
  "#e79ac0": ["shame", "remorse", "love"],
  "#f2a66a": ["pride", "gloating"],
};
const PALETTE = Object.keys(FAMILIES);
const given = new Map(
  Object.entries(FAMILIES).flatMap(([colour, names]) => names.map((name) => [name, colour])),
);
let dealt = 0;

/** A name keeps its colour in faders, plots and the timeline. */
export function colourOf(name: string): string {
  if (!given.has(name)) given.set(name, PALETTE[dealt++ % PALETTE.length] ?? "");
  return given.get(name) ?? "";
}

/** For lines in one plot: each has its own colour, unless an earlier one has that too. */
export function distinctColours(names: string[]): [name: string, colour: string][] {
  const own = names.map(colourOf);
  const spare = PALETTE.filter((colour) => !own.includes(colour));
  return names.map((name, index) => [
    name,
    (own.indexOf(colourOf(name)) < index && spare.shift()) || colourOf(name),
  ]);
}
