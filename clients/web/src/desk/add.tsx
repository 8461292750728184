import { useState } from "preact/hooks";
import { post } from "../net/server";
import { sheet } from "../state/layout";
import { library } from "../state/server";
import { actors, wantedActor } from "../state/stage";
import { SHAPES, startPlacing } from "../state/things";
import { Button, Select } from "./widgets/buttons";
import { Form } from "./widgets/form";
import { Section } from "./widgets/section";
import { Sheet } from "./widgets/sheet";
import { titled } from "./words";

const KINDS: Record<string, string> = { mark: "Places", seat: "Seats", obstacle: "Furniture", prop: "Props" };
const close = () => (sheet.value = undefined);

export function AddSheet() {
  function place(kind: string, shape: string): void {
    startPlacing(kind, shape);
    close();
  }
  return (
    <Sheet title="Add to the stage" onClose={close}>
      <NewActor />
      <Section title="Something for the set">
        {Object.entries(SHAPES).map(([kind, shapes]) => (
          <fieldset key={kind} class="shapes" aria-label={KINDS[kind]}>
            <span>{KINDS[kind]}</span>
            <div class="chips">
              {shapes.map((shape) => (
                <Button key={shape} onClick={() => place(kind, shape)}>
                  {titled(shape)}
                </Button>
              ))}
            </div>
          </fieldset>
        ))}
      </Section>
    </Sheet>
  );
}

function NewActor() {
  const { bodies = [], styles = [] } = library.value ?? {};
  const [form, setForm] = useState({ name: "", body: "", style: "", error: "" });
  const change = (fields: Partial<typeof form>) => setForm({ ...form, error: "", ...fields });
  const isFree = (name: string) => !actors.value.some(({ id }) => id === name);
  const suggested = (form.body ? [form.body] : bodies).find(isFree);
  const orAny = (any: string, names: string[]) => [
    ["", any] as const,
    ...names.map((name) => [name, titled(name)] as const),
  ];

  async function enter(): Promise<void> {
    const before = new Set(actors.value.map(({ id }) => id));
    const actor = form.name.trim() || suggested;
    try {
      await post("/api/cues", {
        cue: "enter",
        actor,
        body: form.body || undefined,
        style: form.style || undefined,
      });
    } catch (error) {
      return change({ error: (error as Error).message });
    }
    selectNewcomer(before);
    close();
  }

  return (
    <Section title="An actor">
      <Form class="fields" onSubmit={enter}>
        <input
          type="text"
          aria-label="Name"
          placeholder={titled(suggested ?? "name")}
          required={!suggested}
          maxLength={64}
          dir="auto"
          value={form.name}
          onInput={(event) => change({ name: event.currentTarget.value })}
        />
        <Select
          label="Body"
          value={form.body}
          options={orAny("Any body", bodies)}
          onChange={(body) => change({ body })}
        />
        <Select
          label="Style"
          value={form.style}
          options={orAny("Own style", styles)}
          onChange={(style) => change({ style })}
        />
        <button type="submit" class="primary">
          Enter
        </button>
      </Form>
      <p class="problem" role="alert">
        {form.error}
      </p>
    </Section>
  );
}

/** The server makes the id from the name, and tells it over the socket, before or after its answer. */
function selectNewcomer(before: Set<string>): void {
  const stop = actors.subscribe((cast) => {
    const newcomer = cast.find(({ id }) => !before.has(id));
    if (!newcomer) return;
    wantedActor.value = newcomer.id;
    queueMicrotask(() => stop());
  });
}
