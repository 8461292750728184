const SPEAKER = "M2 6h2.5L8 3v10l-3.5-3H2z";
const LENS = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5L14 14";
const LOCK = "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1";
const STROKES = {
  add: "M8 3v10M3 8h10",
  zoomIn: `${LENS}M5 7h4M7 5v4`,
  zoomOut: `${LENS}M5 7h4`,
  more: "M5 6.5l3 3 3-3",
  close: "M4 4l8 8m0-8l-8 8",
  back: "M13 8H3m4-4L3 8l4 4",
  done: "M3.5 8.5l3 3 6-7",
  play: "M5 3l8 5-8 5z",
  pause: "M4.5 3.5h1.2v9H4.5zM10.3 3.5h1.2v9h-1.2z",
  loop: "M3 7V6a2 2 0 0 1 2-2h8m-2-2l2 2-2 2M13 9v1a2 2 0 0 1-2 2H3m2 2l-2-2 2-2",
  sound: `${SPEAKER}M10.5 6a3 3 0 0 1 0 4M12.5 4a6 6 0 0 1 0 8`,
  silence: `${SPEAKER}M11 6.3l3.4 3.4m0-3.4L11 9.7`,
  face: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M6 6.3v.5m4-.5v.5M5.7 9.7a2.8 2.8 0 0 0 4.6 0",
  camera: "M1.5 4.5h9v7h-9zM10.5 7l4-2v6l-4-2",
  frame: "M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10",
  panel: "M2 3h12v10H2zM10 3v10",
  keys: "M1.5 4h13v8h-13zM4 6.5h.1m2.6 0h.1m2.5 0h.1m2.6 0h.1M5.5 9.5h5",
  like: "M2 7h3v6.5H2zM5 7l2.5-4.5c1.5 0 2 1 1.7 2.2L9 6.5h3.7c.9 0 1.5.8 1.3 1.6l-1 4.3c-.2.7-.7 1.1-1.4 1.1H5",
  dislike:
    "M2 9h3V2.5H2zM5 9l2.5 4.5c1.5 0 2-1 1.7-2.2L9 9.5h3.7c.9 0 1.5-.8 1.3-1.6l-1-4.3c-.2-.7-.7-1.1-1.4-1.1H5",
  locked: `${LOCK} 5 0v2.5`,
  unlocked: `${LOCK} 4.7-1.2`,
  edit: "M2.5 13.5l.7-3 8-8 2.3 2.3-8 8zM9.7 4l2.3 2.3",
  download: "M8 2.5v8m-3-3l3 3 3-3M3 13.5h10",
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}
