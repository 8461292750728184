import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";

interface ButtonProps {
  onClick(event: MouseEvent): void;
  /** `primary` is the one thing to do next, `plain` has no fill, and `link` sits among text. */
  look?: "primary" | "plain" | "link" | "danger";
  icon?: IconName;
  /** For a button with no words, or whose words do not tell it from its neighbours. */
  label?: string;
  tip?: string;
  pressed?: boolean;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({ look, icon, label, tip, pressed, children, ...rest }: ButtonProps) {
  const classes = [look, !children && "square"].filter(Boolean).join(" ");
  return (
    <button
      type="button"
      class={classes}
      aria-label={label}
      title={tip ?? label}
      aria-pressed={pressed}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

interface FileProps {
  accept: string;
  onChoose(file: File): unknown;
  children: ComponentChildren;
}

export function FileButton({ accept, onChoose, children }: FileProps) {
  return (
    <label class="button">
      {children}
      <input
        class="unseen"
        type="file"
        accept={accept}
        onChange={({ currentTarget: input }) => {
          if (input.files?.[0]) onChoose(input.files[0]);
          input.value = ""; // or the same file, chosen again, would be no change
        }}
      />
    </label>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  /** Each a value and its words. */
  options: (readonly [string, string])[];
  onChange(value: string): void;
}

export function Select({ label, value, options, onChange }: ChoiceProps) {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {options.map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

/** A select with its label beside it. */
export function SelectRow(props: ChoiceProps) {
  return (
    <div class="row">
      <span>{props.label}</span>
      <Select {...props} />
    </div>
  );
}

export function Segments({ label, value, options, onChange }: ChoiceProps) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([own, words]) => (
        <Button key={own} pressed={own === value} onClick={() => onChange(own)}>
          {words}
        </Button>
      ))}
    </fieldset>
  );
}
