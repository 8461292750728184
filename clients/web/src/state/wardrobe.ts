// A user's own VRM or GLB, for the selected actor to wear.
import { signal } from "@preact/signals";
import { post } from "../net/server";
import { tell, warn } from "./notices";
import { library } from "./server";
import { selectedId, send } from "./stage";

/** What to show while a file is on its way. */
export const wardrobeNews = signal("");

export async function tryOn(file: File | undefined): Promise<void> {
  if (!file) return;
  const actor = selectedId.value;
  wardrobeNews.value = `Reading ${file.name}…`;
  const path = `/api/avatars?name=${encodeURIComponent(file.name)}`;
  const answer = await post<{ body: string; costs: string[] }>(path, file).catch(warn);
  wardrobeNews.value = "";
  if (!answer) return;
  send({ cue: actor ? "wear" : "enter", actor: actor ?? answer.body, body: answer.body });
  library.refresh();
  if (answer.costs.length) tell({ text: answer.costs.join(" ") });
}

export function acceptDroppedAvatars(): void {
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    wardrobeNews.value = "Drop a VRM or GLB for the selected actor to wear.";
  };
  document.ondragleave = () => {
    wardrobeNews.value = "";
  };
  document.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    void tryOn(event.dataTransfer.files[0]);
  };
}
