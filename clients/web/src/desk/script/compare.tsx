import type { ComponentChildren } from "preact";
import { choose, compared, type Side, scriptTakes, watch } from "../../state/rehearsal";
import { reviewed } from "../../state/server";
import { Button, Select } from "../widgets/buttons";
import { takeTitle } from "../words";

/** Two takes, each of which plays from the same line. Until there is one, it shows its children. */
export function Compare({ children }: { children: ComponentChildren }) {
  if (scriptTakes.value.length === 0) return <p class="compare note">{children}</p>;
  return (
    <fieldset class="compare" aria-label="Compare takes">
      <Slot side="A" />
      {scriptTakes.value.length > 1 && <Slot side="B" />}
    </fieldset>
  );
}

function Slot({ side }: { side: Side }) {
  const take = compared.value[side] ?? "";
  return (
    <div>
      <Button
        icon="play"
        label={`Play ${side}`}
        tip={`Play ${takeTitle(take)} from the chosen line`}
        pressed={take === reviewed.value?.name}
        onClick={() => watch(take)}
      >
        {side}
      </Button>
      <Select
        label={`Take ${side}`}
        value={take}
        options={scriptTakes.value.map((name) => [name, takeTitle(name)])}
        onChange={(name) => choose(side, name)}
      />
    </div>
  );
}
