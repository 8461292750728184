import type { Picked } from "../../live/picking";
import { closeUp, covered, menu, sheet } from "../../state/layout";
import { theatre } from "../../state/picture";
import { canDirect } from "../../state/server";
import { direct, selectedId, wantedActor } from "../../state/stage";
import { placeAt, placing } from "../../state/things";
import { Button } from "../widgets/buttons";
import { Captions } from "./captions";
import { Hints } from "./hints";
import { Notices } from "./notices";
import { Picture } from "./picture";

export function Stage() {
  const focus = () => ({
    actorId: selectedId.value,
    closeUp: closeUp.value,
    covered: covered.value,
    ringed: canDirect.value,
  });
  return (
    <div class="stage">
      <Picture transparent={false} focus={focus} click={click} />
      <div class="overhead">
        <Hints />
        <Notices />
      </div>
      <fieldset class="tools" aria-label="View">
        <Button
          look="plain"
          icon="camera"
          label="Automatic coverage"
          tip="Automatic coverage (V)"
          pressed={covered.value}
          onClick={toggleCoverage}
        />
        <Button
          look="plain"
          icon="face"
          label="Close-up"
          tip="Close-up (C)"
          pressed={closeUp.value}
          onClick={() => (closeUp.value = !closeUp.value)}
        />
        <Button
          look="plain"
          icon="frame"
          label="Frame the stage"
          tip="Frame the stage (F)"
          onClick={reframe}
        />
        <Button
          look="plain"
          icon="keys"
          label="Keyboard shortcuts"
          tip="Keyboard shortcuts (?)"
          onClick={() => (sheet.value = "keys")}
        />
      </fieldset>
      <Captions />
    </div>
  );
}

export function toggleCoverage(): void {
  covered.value = !covered.value;
  closeUp.value = false;
}

export function reframe(): void {
  closeUp.value = covered.value = false;
  theatre?.operator.reframe();
}

function click(picked: Picked, { clientX, clientY }: MouseEvent): void {
  if ("actorId" in picked) wantedActor.value = picked.actorId;
  else if (!canDirect.value) return;
  else if (placing.value) placeAt("floor" in picked ? picked.floor : picked.point, "thing" in picked);
  else if ("floor" in picked) direct({ cue: "walk", to: [picked.floor.x, picked.floor.z] });
  else menu.value = { about: picked.thing, at: [clientX, clientY] };
}
