import { changeManner, manner, playClip, tryClips } from "../../state/clips";
import { clips } from "../../state/server";
import { Button, FileButton } from "../widgets/buttons";
import { Fader } from "../widgets/fader";
import { Fold, Section } from "../widgets/section";
import { titled } from "../words";

const MOST_UNFOLDED = 8;

export function Clips() {
  const { library = [], uploaded = [] } = clips.value ?? {};
  const { loop, mirror, mood } = manner.value;
  const buttons = [
    ...uploaded.map((clip) => ({ ...clip, source: { file: clip.id } })),
    ...library.map((clip) => ({ ...clip, source: { name: clip.name } })),
  ].map(({ name, seconds, source }) => (
    <Button
      key={JSON.stringify(source)}
      tip={`${titled(name)}, ${seconds.toFixed(1)} s`}
      onClick={() => playClip(source)}
    >
      {titled(name)}
    </Button>
  ));
  const add = (
    <FileButton accept=".bvh,.fbx,.glb,.gltf,.vrma,.take,.clip" onChoose={tryClips}>
      Add a clip…
    </FileButton>
  );
  return (
    <Section title="Clips" extra={add}>
      {buttons.length > 0 && (
        <>
          <fieldset class="clip-manner" aria-label="How clips are played">
            <Button pressed={loop} onClick={() => changeManner({ loop: !loop })}>
              Loop
            </Button>
            <Button pressed={mirror} onClick={() => changeManner({ mirror: !mirror })}>
              Mirror
            </Button>
            <Fader name="mood" value={mood} onMove={(mood) => changeManner({ mood })} />
          </fieldset>
          <div class="palette clips">{buttons.slice(0, MOST_UNFOLDED)}</div>
          {buttons.length > MOST_UNFOLDED && (
            <Fold title="More clips">
              <div class="palette clips">{buttons.slice(MOST_UNFOLDED)}</div>
            </Fold>
          )}
        </>
      )}
    </Section>
  );
}
