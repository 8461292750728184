import { pageQuery } from "../net/server";
import { Captions } from "./stage/captions";
import { Picture } from "./stage/picture";

/** The actors and their shadows on nothing, to be laid over another picture. */
export function CleanView() {
  const actorId = pageQuery.get("closeup") ?? undefined;
  const covered = pageQuery.get("coverage") === "on";
  return (
    <main class="stage">
      <Picture
        transparent
        focus={() => ({ actorId, closeUp: true, covered, ringed: false })}
        click={() => {}}
      />
      {pageQuery.get("captions") === "on" && <Captions />}
    </main>
  );
}
