// The answers of the routes under /api/script, as far as this page uses them.

export interface ScriptLine {
  line: number;
  kind: "heading" | "action" | "character" | "parenthetical" | "dialogue" | "transition" | "note";
  text: string;
  speaker?: string;
  /** Of the speech that it is part of. */
  number?: number;
}

export interface Remark {
  line: number;
  text: string;
  why: string;
}

export interface Script {
  title: string;
  lines: ScriptLine[];
  not_understood: Remark[];
}

export interface Note {
  /** One of the writer's has none. */
  id: string | null;
  text: string;
  /** None, if its line has left the script. */
  number: number | null;
  problem: string | null;
}

export interface Verdict {
  gesture: string;
}
