import { isWide, panelOpen, sheet } from "../state/layout";
import { shownTake } from "../state/review";
import { scriptName } from "../state/script";
import { AddSheet } from "./add";
import { Bar } from "./bar";
import { Panel } from "./panel/panel";
import { Script } from "./script/script";
import { KeysSheet } from "./shortcuts";
import { Menu } from "./stage/menu";
import { Prompt } from "./stage/prompt";
import { Stage } from "./stage/stage";
import { Timeline } from "./timeline/timeline";

export function Desk() {
  const take = shownTake.value;
  return (
    <>
      <Bar />
      {scriptName.value && isWide.value && panelOpen.value && <Script />}
      <main>
        <Stage />
        {take ? <Timeline key={take.name} take={take} /> : <Prompt />}
      </main>
      {panelOpen.value && <Panel />}
      <Menu />
      {sheet.value === "add" && <AddSheet />}
      {sheet.value === "keys" && <KeysSheet />}
    </>
  );
}
