import { serverUrl } from "../net/server";
import type { Cue } from "../net/wire";
import { warn } from "./notices";

/** Lets a VRM or GLB be dropped on the page, for the selected actor to wear. */
export class Wardrobe {
  /** What to show while a file is on its way. */
  news = "";

  constructor(
    private readonly selected: () => string | undefined,
    private readonly send: (cue: Cue) => void,
  ) {
    document.ondragover = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      this.news = "Drop a VRM or GLB for the selected actor to wear.";
    };
    document.ondragleave = () => {
      this.news = "";
    };
    document.ondrop = (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      void this.tryOn(event.dataTransfer.files[0]);
    };
  }

  private async tryOn(file: File | undefined): Promise<void> {
    if (!file) return;
    const [actor, url] = [this.selected(), serverUrl("/api/avatars")];
    url.searchParams.set("name", file.name);
    this.news = `Reading ${file.name}…`;
    try {
      const answer = await (await fetch(url, { method: "POST", body: file })).json();
      if (answer.error) return warn(answer.error);
      this.send({ cue: actor ? "wear" : "enter", actor: actor ?? answer.body, body: answer.body });
      warn(answer.costs.join(" "));
    } catch {
      warn(`${file.name} could not be sent to the server.`);
    } finally {
      this.news = "";
    }
  }
}
