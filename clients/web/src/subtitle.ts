// Burns a subtitle into a picture. The browser knows every script and has the fonts for it.

/** The size is a share of the picture's height, or of its width if that is less. The rest are in sizes. */
const TYPE = {
  heightShare: 0.052,
  widthShare: 0.04,
  leastPixels: 11,
  leading: 1.25,
  margin: 0.9,
  edge: 0.22,
};

const sheet = document.createElement("canvas");

export function subtitled(picture: HTMLCanvasElement, text: string): HTMLCanvasElement {
  const { width, height } = picture;
  const pen = Object.assign(sheet, { width, height }).getContext("2d", { willReadFrequently: true });
  if (!pen) return picture;
  const size = Math.max(TYPE.leastPixels, Math.min(TYPE.heightShare * height, TYPE.widthShare * width));
  pen.drawImage(picture, 0, 0);
  pen.font = `600 ${size}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.lineJoin = "round";
  pen.lineWidth = TYPE.edge * size;
  pen.fillStyle = "white";
  for (const [index, row] of text.split("\n").reverse().entries()) {
    const place = [width / 2, height - (TYPE.margin + index * TYPE.leading) * size, width - size] as const;
    pen.strokeText(row, ...place);
    pen.fillText(row, ...place);
  }
  return sheet;
}
