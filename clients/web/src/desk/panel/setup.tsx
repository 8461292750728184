import { pageQuery, serverUrl } from "../../net/server";
import { DELAY_MS, delayMs, setDelay } from "../../sound/delay";
import { Errand } from "../../state/jobs";
import { tell } from "../../state/notices";
import { wantedQuality } from "../../state/picture";
import { isActing, status, voices } from "../../state/server";
import { Button, SelectRow } from "../widgets/buttons";
import { Icon } from "../widgets/icon";
import { Section } from "../widgets/section";
import { Outputs } from "./outputs";

const voiceErrand = new Errand();

export function Setup() {
  return (
    <>
      <header class="heading">
        <h2>Setup</h2>
        {isActing.value && (
          <a
            class="button"
            href={serverUrl("/api/show").href}
            download
            title="Download the stage as a show file"
          >
            <Icon name="download" />
            Save show
          </a>
        )}
      </header>
      <Voices />
      <Outputs />
      <Ticks />
      <ThisPage />
    </>
  );
}

function Voices() {
  if (!voices.value) return null;
  const [{ natural, megabytes }, progress] = [voices.value, voiceErrand.progress.value];

  async function install(): Promise<void> {
    if (await voiceErrand.run("/api/voices/install")) tell({ text: "The natural voices are installed." });
    voices.refresh();
  }

  return (
    <Section title="Voices">
      <div class="stack">
        <p class="note">
          {natural ? "The natural voices are installed." : "The built-in voices are robotic."}
        </p>
        {progress !== undefined && <progress aria-label="Downloading voices" value={progress} />}
        {progress === undefined && !natural && (
          <Button icon="download" onClick={install}>
            Download natural voices ({Math.round(megabytes)} MB)
          </Button>
        )}
      </div>
    </Section>
  );
}

function Ticks() {
  if (!status.value) return null;
  const { rate, tick_ms: tickMs, late_ticks: late, skipped_ticks: skipped } = status.value;
  const figures = {
    Median: `${tickMs.median.toFixed(1)} ms`,
    Worst: `${tickMs.worst.toFixed(1)} ms`,
    "Late ticks": late.toLocaleString(),
    Skipped: skipped.toLocaleString(),
  };
  return (
    <Section
      title="Tick health"
      extra={
        <span class="readout">
          {rate} a second, {(1000 / rate).toFixed(1)} ms each
        </span>
      }
    >
      <dl class="figures">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

function ThisPage() {
  /** Antialiasing is fixed when the picture is made, so the page starts again. */
  function setQuality(quality: string): void {
    wantedQuality.value = quality;
    pageQuery.delete("quality");
    location.replace(`?${pageQuery}`);
  }

  return (
    <Section title="This page">
      <div class="stack">
        <SelectRow
          label="Picture quality"
          value={pageQuery.get("quality") ?? wantedQuality.value}
          options={[
            ["", "Automatic"],
            ["high", "High"],
            ["low", "Low"],
          ]}
          onChange={setQuality}
        />
        <label class="row" title="How much later than the picture the sound is played">
          Sound delay, ms
          <input
            id="delay"
            type="number"
            step={10}
            {...DELAY_MS}
            value={delayMs.value}
            onChange={(event) => setDelay(event.currentTarget.valueAsNumber)}
          />
        </label>
        <div class="row">
          Transparent view for OBS
          <a class="link" href={serverUrl("/?view=clean").href} target="_blank" rel="noreferrer">
            Open the view
          </a>
        </div>
      </div>
    </Section>
  );
}
