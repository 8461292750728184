// A user's own VRM or GLB, for the selected actor to wear.
import { tell, warn } from "./notices";
import { library } from "./server";
import { selectedId, send } from "./stage";
import { upload } from "./uploads";

export async function tryOn(file: File): Promise<void> {
  const actor = selectedId.value;
  const answer = await upload<{ body: string; costs: string[] }>("/api/avatars", file).catch(warn);
  if (!answer) return;
  send({ cue: actor ? "wear" : "enter", actor: actor ?? answer.body, body: answer.body });
  library.refresh();
  if (answer.costs.length) tell({ text: answer.costs.join(" ") });
}
