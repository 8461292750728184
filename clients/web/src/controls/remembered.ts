/** A setting that outlasts the page, where the browser allows that. */
export function remembered(name: string): { value: string | null } {
  const key = `offbook.${name}`;
  let value: string | null = null;
  unlessBarred(() => {
    value = localStorage.getItem(key);
  });
  return {
    get value() {
      return value;
    },
    set value(text) {
      value = text;
      unlessBarred(() => localStorage.setItem(key, text ?? ""));
    },
  };
}

/** Storage throws when the user has blocked cookies. */
function unlessBarred(use: () => void): void {
  try {
    use();
  } catch {}
}
