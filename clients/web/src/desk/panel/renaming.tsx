import { useState } from "preact/hooks";
import { takePath } from "../../net/api";
import { request } from "../../net/server";
import { takes } from "../../state/server";
import { Button } from "../widgets/buttons";
import { Form } from "../widgets/form";
import { Sheet } from "../widgets/sheet";
import { takeTitle } from "../words";

/** Renames a take, or asks once more and deletes it. */
export function RenamingSheet({ take, onClose }: { take: string; onClose(): void }) {
  const [name, setName] = useState(takeTitle(take));
  const [isAsking, setAsking] = useState(false);
  const [problem, setProblem] = useState("");

  async function change(options: RequestInit): Promise<void> {
    await request(takePath(take), options).then(onClose, (error: Error) => setProblem(error.message));
    takes.refresh();
  }

  return (
    <Sheet title={takeTitle(take)} onClose={onClose}>
      <Form class="renaming" onSubmit={() => change({ method: "PATCH", body: JSON.stringify({ name }) })}>
        <input
          type="text"
          aria-label="Name of the take"
          required
          maxLength={64}
          dir="auto"
          value={name}
          onFocus={(event) => event.currentTarget.select()}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button type="submit" class="primary">
          Rename
        </button>
      </Form>
      <div class="chips">
        {/* The same button, so that a double press asks and withdraws, and never deletes. */}
        <Button onClick={() => setAsking(!isAsking)}>{isAsking ? "Keep the take" : "Delete…"}</Button>
        {isAsking && (
          <Button look="danger" onClick={() => change({ method: "DELETE" })}>
            Delete it for good
          </Button>
        )}
      </div>
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
    </Sheet>
  );
}
