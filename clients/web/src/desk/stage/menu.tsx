import type { Actor } from "../../net/wire";
import { menu } from "../../state/layout";
import { canDirect, detail } from "../../state/server";
import { direct, selected, send } from "../../state/stage";
import { offersOf, placing, turn } from "../../state/things";
import type { Thing } from "../../thing";
import { Button } from "../widgets/buttons";
import { Sheet } from "../widgets/sheet";
import { titled } from "../words";

const TURN_DEGREES = 45;

export function titleOf(about: Actor | Thing): string {
  return "kind" in about ? titled(about.id) : about.name;
}

export function Menu() {
  if (!menu.value || !canDirect.value) return null;
  const { about, at } = menu.value;
  const close = () => (menu.value = undefined);
  const item = (label: string, run: () => void) => (
    <Button
      key={label}
      look="plain"
      onClick={() => {
        close();
        run();
      }}
    >
      {label}
    </Button>
  );
  return (
    <Sheet title={titleOf(about)} at={at} onClose={close}>
      {selected.value &&
        offersOf(about, detail.value).map(({ label, cue }) => item(label, () => direct(cue)))}
      {"kind" in about && (
        <>
          <hr />
          {item("Move", () => (placing.value = { kind: about.kind, name: about.id }))}
          {/* These leave the menu open, for another turn. */}
          <Button look="plain" onClick={() => turn(about, TURN_DEGREES)}>
            Turn left
          </Button>
          <Button look="plain" onClick={() => turn(about, -TURN_DEGREES)}>
            Turn right
          </Button>
          {item("Remove", () => send({ cue: "remove", name: about.id }))}
        </>
      )}
    </Sheet>
  );
}
