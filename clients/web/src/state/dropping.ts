// A file that is dropped on the page is an avatar to wear, or clips to play.
import { addClips, tryClips } from "./clips";
import { tell } from "./notices";
import { uploadNews } from "./uploads";
import { tryOn } from "./wardrobe";

const ONLY_CLIPS = /\.(bvh|fbx|gltf|vrma|take|clip)$/i;
const GLB = { lengthAt: 12, jsonAt: 20 };

export function acceptDroppedFiles(): void {
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    uploadNews.value = "Drop an avatar for the selected actor to wear, or a clip for it to play.";
  };
  document.ondragleave = () => {
    uploadNews.value = "";
  };
  document.ondrop = async (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    for (const file of [...event.dataTransfer.files]) await take(file);
  };
}

async function take(file: File): Promise<void> {
  if (ONLY_CLIPS.test(file.name)) return tryClips(file);
  const { animations, meshes } = /\.glb$/i.test(file.name) ? await contentsOf(file) : {};
  if (!animations?.length) return tryOn(file);
  if (!meshes?.length) return tryClips(file);
  // A pack of clips often comes on a mannequin, which should not take the actor's place unasked.
  await addClips(file).then(
    (text) => tell({ text, action: { label: "Wear it too", run: () => void tryOn(file) } }),
    () => tryOn(file),
  );
}

/** Nothing for a damaged file, which the server then explains. */
async function contentsOf(glb: File): Promise<{ animations?: unknown[]; meshes?: unknown[] }> {
  try {
    const length = new DataView(await glb.slice(0, GLB.jsonAt).arrayBuffer()).getUint32(GLB.lengthAt, true);
    return JSON.parse(await glb.slice(GLB.jsonAt, GLB.jsonAt + length).text()) ?? {};
  } catch {
    return {};
  }
}
