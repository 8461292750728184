import { useState } from "preact/hooks";
import type { Output } from "../../net/api";
import { post, request } from "../../net/server";
import { warn } from "../../state/notices";
import { outputs } from "../../state/server";
import { selectedId } from "../../state/stage";
import { Button, Select } from "../widgets/buttons";
import { Form } from "../widgets/form";
import { Fold, Section } from "../widgets/section";

/** The usual target of each is where its receivers listen unless told otherwise. */
const KINDS: Record<string, { name: string; usual(actor: string): string }> = {
  vmc: { name: "VMC", usual: (actor) => `${actor}=127.0.0.1:39539` },
  livelink: { name: "Live Link", usual: (actor) => `${actor}=127.0.0.1:11111` },
  osc: { name: "OSC", usual: () => "127.0.0.1:9000" },
  sound: { name: "Sound", usual: () => "default" },
};

export function Outputs() {
  return (
    <Section title="Outputs">
      {outputs.value?.length === 0 && <p class="note">Nothing is being sent to an engine or a device.</p>}
      <ul class="outputs">
        {outputs.value?.map((output) => (
          <Listed key={output.id} {...output} />
        ))}
      </ul>
      <Fold title="Add an output">
        <NewOutput />
      </Fold>
    </Section>
  );
}

function Listed({ id, kind, target, packets, dropped, problem }: Output) {
  const name = KINDS[kind]?.name ?? kind;
  const remove = () => request(`/api/outputs/${id}`, { method: "DELETE" }).then(outputs.refresh, warn);
  return (
    <li>
      <span class={problem ? "health bad" : "health good"}>
        <b>{name}</b> {target}
      </span>
      <Button look="plain" icon="close" label={`Remove ${name} ${target}`} onClick={remove} />
      <small>
        {packets.toLocaleString()} packets{dropped ? `, ${dropped.toLocaleString()} dropped` : ""}
      </small>
      {problem && <small class="problem">{problem}</small>}
    </li>
  );
}

function NewOutput() {
  const [kind, setKind] = useState("vmc");
  const [typed, setTyped] = useState<string>();
  const target = typed ?? KINDS[kind]?.usual(selectedId.value ?? "ada");

  const add = () => post("/api/outputs", { kind, target }).then(outputs.refresh, warn);

  return (
    <Form class="stack" onSubmit={add}>
      <input
        type="text"
        aria-label="Target"
        required
        spellcheck={false}
        value={target}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <div class="row">
        <Select
          label="Kind of output"
          value={kind}
          options={Object.entries(KINDS).map(([kind, { name }]) => [kind, name])}
          onChange={setKind}
        />
        <button type="submit">Start sending</button>
      </div>
    </Form>
  );
}
