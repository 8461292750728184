import { useRef } from "preact/hooks";
import { panelOpen, tab } from "../../state/layout";
import { hushAll, playScene } from "../../state/scene";
import { scriptName } from "../../state/script";
import { canDirect, voices } from "../../state/server";
import { actors, direct, selected } from "../../state/stage";
import { Button } from "../widgets/buttons";
import { Form } from "../widgets/form";

/** The field for a line. The actor says it to whoever it is looking at. */
export function Prompt() {
  const field = useRef<HTMLInputElement>(null);

  function say(): void {
    field.current?.focus();
    if (!field.current?.value.trim()) return;
    direct({ cue: "say", text: field.current.value });
    // Kept, to be said again in another mood, or typed over.
    field.current.select();
  }

  function showVoices(): void {
    panelOpen.value = true;
    tab.value = "Setup";
  }

  return (
    <Form class="prompt" onSubmit={say}>
      <fieldset aria-label="Speech" disabled={!canDirect.value || !selected.value}>
        <input
          ref={field}
          id="line"
          type="text"
          maxLength={5000}
          dir="auto"
          autocomplete="off"
          enterkeyhint="send"
          aria-label="A line to say"
          aria-describedby="markup"
          placeholder={selected.value && `A line for ${selected.value.name}`}
        />
        <button type="submit" class="primary">
          Say
        </button>
        <Button tip="Stop everyone speaking (H)" onClick={hushAll}>
          Hush
        </Button>
        <div class="note">
          <span id="markup">
            Try <code>*emphasis*</code>, <code>[sad]</code> or <code>[shrug]</code>
          </span>
          {voices.value?.natural === false && (
            <Button look="link" onClick={showVoices}>
              Get natural voices
            </Button>
          )}
          {actors.value.length > 1 && !scriptName.value && (
            <Button look="link" onClick={playScene}>
              Play a scene
            </Button>
          )}
        </div>
      </fieldset>
    </Form>
  );
}
