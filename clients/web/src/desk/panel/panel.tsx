import type { ComponentType } from "preact";
import { isWide, type TabName, tab } from "../../state/layout";
import { scriptName } from "../../state/script";
import { canDirect, isActing, isLive } from "../../state/server";
import { selected } from "../../state/stage";
import { Script } from "../script/script";
import { Act } from "./act";
import { Feel } from "./feel";
import { Mind } from "./mind";
import { Setup } from "./setup";
import { Takes } from "./takes";

const ACTOR_TABS: TabName[] = ["Feel", "Act", "Mind"];
const PAGES: Record<TabName, ComponentType> = { Script, Feel, Act, Mind, Takes, Setup };
const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Panel() {
  const names: TabName[] = [
    ...(scriptName.value && !isWide.value ? ["Script" as const] : []),
    ...(isLive.value ? ACTOR_TABS : []),
    ...(isActing.value ? ["Takes" as const] : []),
    "Setup",
  ];
  const open = names.includes(tab.value) ? tab.value : (names[0] ?? "Setup");
  const [Page, isActors] = [PAGES[open], ACTOR_TABS.includes(open)];

  function step(event: KeyboardEvent): void {
    const next =
      event.key in ARROWS && names.at((names.indexOf(open) + (ARROWS[event.key] ?? 0)) % names.length);
    if (!next) return;
    tab.value = next;
    document.getElementById(`tab-${next}`)?.focus();
  }

  return (
    <aside aria-label="Controls">
      <div role="tablist" aria-label="Panels" onKeyDown={step}>
        {names.map((name) => (
          <button
            key={name}
            id={`tab-${name}`}
            type="button"
            role="tab"
            aria-selected={name === open}
            tabIndex={name === open ? 0 : -1}
            onClick={() => (tab.value = name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div
        key={open}
        id="desk"
        role="tabpanel"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        aria-labelledby={`tab-${open}`}
        inert={isActors && !canDirect.value}
      >
        {isActors && !selected.value ? (
          <p class="note">Add an actor to direct.</p>
        ) : (
          <div class="page">
            <Page key={isActors && selected.value?.id} />
          </div>
        )}
      </div>
    </aside>
  );
}
