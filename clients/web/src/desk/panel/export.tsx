import { computed, signal } from "@preact/signals";
import { takePath } from "../../net/api";
import { serverUrl } from "../../net/server";
import { Errand } from "../../state/jobs";
import { tell } from "../../state/notices";
import { remembered } from "../../state/remembered";
import { formats } from "../../state/server";
import { Button, SelectRow } from "../widgets/buttons";
import { Section } from "../widgets/section";
import { takeTitle } from "../words";

const FIRST_FORMATS = "fbx wav";
const RATES = ["23.976", "24", "25", "29.97", "30", "50", "60"];

const errand = new Errand();
const lastChosen = remembered("formats");
const chosen = computed(() => (lastChosen.value || FIRST_FORMATS).split(" "));
const fps = signal("");

export function Export({ take }: { take: string }) {
  const offered = formats.value ?? [];
  const wanted = offered
    .filter(({ name, available }) => available && chosen.value.includes(name))
    .map(({ name }) => name);
  const toggle = (name: string) => {
    const names = wanted.includes(name) ? wanted.filter((other) => other !== name) : [...wanted, name];
    lastChosen.value = names.join(" ") || "none";
  };
  return (
    <Section title="Export">
      <div class="stack">
        <fieldset class="palette formats" aria-label="Formats">
          {offered.map(({ name, about, available }) => (
            <Button
              key={name}
              tip={about}
              pressed={wanted.includes(name)}
              disabled={!available}
              onClick={() => toggle(name)}
            >
              {name.toUpperCase()}
            </Button>
          ))}
        </fieldset>
        <SelectRow
          label="Frames a second"
          value={fps.value}
          options={[["", "As recorded"], ...RATES.map((rate) => [rate, rate] as const)]}
          onChange={(rate) => (fps.value = rate)}
        />
        {errand.progress.value === undefined ? (
          <Button
            look="primary"
            icon="download"
            disabled={wanted.length === 0}
            onClick={() => exportTake(take, wanted)}
          >
            Export
          </Button>
        ) : (
          <progress aria-label="Exporting" value={errand.progress.value} />
        )}
      </div>
    </Section>
  );
}

async function exportTake(take: string, formats: string[]): Promise<void> {
  const job = await errand.run(`${takePath(take)}/exports`, { formats, fps: Number(fps.value) || undefined });
  if (!job?.download) return;
  const link = Object.assign(document.createElement("a"), {
    href: serverUrl(job.download).href,
    download: "",
  });
  link.click();
  tell({
    text: [`Exported ${takeTitle(take)}.`, ...(job.notes ?? [])].join(" "),
    action: { label: "Download again", run: () => link.click() },
  });
}
