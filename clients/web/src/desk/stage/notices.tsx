import { Vector3 } from "three";
import { sheet } from "../../state/layout";
import { dismiss, notice } from "../../state/notices";
import { pictureNews, theatre } from "../../state/picture";
import { canDirect, isLive, status } from "../../state/server";
import { actors, connection, selectedId } from "../../state/stage";
import { placeAt, placing } from "../../state/things";
import { uploadNews } from "../../state/uploads";
import { Button } from "../widgets/buttons";
import { CLICK, spaced } from "../words";

/** From an actor's hips: within reach, but not in the way. */
const AHEAD_M = new Vector3(0, 0, 1.2);
const OVERLOADED = "The stage runs slow. Use fewer actors, or close other programs.";

/** How things stand, and under it the latest thing to have happened. */
export function Notices() {
  return (
    <div class="notices">
      <div role="status">
        <Standing />
        {!notice.value?.isError && <Latest />}
      </div>
      <div role="alert">{notice.value?.isError && <Latest />}</div>
    </div>
  );
}

function Standing() {
  const news = connection.outage.value || uploadNews.value;
  if (news) return <p>{news}</p>;
  if (canDirect.value && placing.value) {
    const ahead = () => theatre?.troupe?.figures.get(selectedId.value ?? "")?.place("hips", AHEAD_M);
    return (
      <p>
        <span>
          {CLICK} where the {spaced(placing.value.name)} should go.
        </span>
        <Button look="link" onClick={() => placeAt(ahead() ?? new Vector3(), true)}>
          Put it ahead
        </Button>
        <Button look="plain" icon="close" label="Cancel" onClick={() => (placing.value = undefined)} />
      </p>
    );
  }
  if (canDirect.value && actors.value.length === 0) {
    return (
      <p>
        <span>Nobody is on stage.</span>
        <Button look="link" onClick={() => (sheet.value = "add")}>
          Add an actor
        </Button>
      </p>
    );
  }
  if (pictureNews.value) return <p>{pictureNews.value}</p>;
  return isLive.value && status.value?.overloaded ? <p>{OVERLOADED}</p> : null;
}

function Latest() {
  if (!notice.value) return null;
  const { text, isError, action } = notice.value;
  return (
    <p class={isError ? "problem" : undefined}>
      <span>{text}</span>
      {action && (
        <Button look="link" onClick={action.run}>
          {action.label}
        </Button>
      )}
      <Button look="plain" icon="close" label="Dismiss" onClick={dismiss} />
    </p>
  );
}
