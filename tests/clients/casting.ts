// For each picture's heights in pixels, who wears an avatar.
import { readFileSync } from "node:fs";
import { wearers } from "../../clients/web/src/crowd/casting";

const { most, pictures }: { most: number; pictures: number[][] } = JSON.parse(readFileSync(0, "utf8"));
let wearing: number[] = [];
const answers = pictures.map((heights) => {
  const cast = heights.map((pixels, index) => ({ index, pixels, wears: wearing.includes(index) }));
  wearing = wearers(cast, most).map(({ index }) => index);
  return wearing.toSorted();
});
console.log(JSON.stringify(answers));
