import { remembered } from "../../state/remembered";
import { scriptName } from "../../state/script";
import { canDirect } from "../../state/server";
import { lastCue, selected } from "../../state/stage";
import { Button } from "../widgets/buttons";
import { Icon } from "../widgets/icon";
import { CLICK } from "../words";

const STEPS = [
  { name: "walk", cues: ["walk", "run"], words: `${CLICK} the floor to walk there` },
  { name: "feel", cues: ["feel", "mood"], words: "Raise an emotion, or drag the mood" },
  { name: "speak", cues: ["say"], words: "Type a line below, and say it" },
];
/** The names of the steps that have been done, in any order. */
const learnt = remembered("learnt");

lastCue.subscribe((cue) => {
  const step = STEPS.find(({ cues }) => cues.includes(cue));
  if (step && !learnt.value.includes(step.name)) learnt.value += ` ${step.name}`;
});

/** Three things to try, each ticked off when it is done, and then never shown again. */
export function Hints() {
  const isDone = ({ name }: { name: string }) => learnt.value.includes(name);
  if (!canDirect.value || scriptName.value || !selected.value || STEPS.every(isDone)) return null;
  const skip = () => (learnt.value = STEPS.map(({ name }) => name).join(" "));
  return (
    <section class="hints" aria-label="First steps">
      <h2>Direct {selected.value.name}</h2>
      <ol>
        {STEPS.map((step, index) => (
          <li key={step.name} class={isDone(step) ? "done" : undefined}>
            <i>{isDone(step) ? <Icon name="done" /> : index + 1}</i>
            {step.words}
          </li>
        ))}
      </ol>
      <Button look="plain" icon="close" label="Hide the first steps" onClick={skip} />
    </section>
  );
}
