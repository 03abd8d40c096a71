// The user's choices. They are stored in the URL's fragment, so a link restores the view and Back undoes a step.

const defaults = {
  view: 'overview',
  measure: '',
  /** Microseconds; `to` is 0 while there is no range. */
  from: 0,
  to: 0,
  /** Whether the timeline shows only the range. */
  closeUp: false,
  threads: '',
  /** Whether threads that do next to nothing have tracks. */
  quiet: false,
  inverted: false,
  native: false,
  search: '',
  /** The paths from the root to the box that fills the width, and to the chosen box if that is another. */
  zoom: '',
  box: '',
  /** The same for the flame chart. */
  chartZoom: '',
  chartBox: '',
  /** Whether a comparison is switched off, and whether its boxes have the old widths. */
  plain: false,
  oldWidths: false,
  /** Whether Lifetimes shows the sampled objects, where there are exact lifetimes too. */
  sampled: false,
  /** The chosen row of the view's table. */
  row: '',
  /** The line to show in the source of the chosen function. */
  line: 0,
  sort: '',
  /** In the Heap view: the snapshot, the one that it is compared with, and the chosen object. */
  snapshot: '',
  since: '',
  object: '',
  theme: '',
};

export type State = typeof defaults;

export const state: State = { ...defaults };

let listener = (): void => undefined;

function read(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, usual] of Object.entries(defaults)) {
    const text = given.get(key);
    const value = typeof usual === 'string' ? text : typeof usual === 'boolean' ? text === 'true' : Math.max(Number(text), 0) || 0;
    Object.assign(state, { [key]: text === null ? usual : value });
  }
}

/** A small step, such as a letter typed, takes the place of the last one in the history. */
export function change(changes: Partial<State>, isSmall = false): void {
  Object.assign(state, changes);
  const entries = Object.entries(state).filter(([key, value]) => value !== defaults[key as keyof State]);
  const address = `#${new URLSearchParams(entries.map(([key, value]) => [key, String(value)]))}`;
  try {
    history[isSmall ? 'replaceState' : 'pushState'](null, '', address);
  } catch {
    // A mail program's preview has no history, and a browser limits how fast it may change.
  }
  listener();
}

export function watch(onChange: () => void): void {
  listener = onChange;
  addEventListener('popstate', () => {
    // The theme is no step that Back should undo.
    const { theme } = state;
    read();
    if (theme === '' || theme === state.theme) onChange();
    else change({ theme }, true);
  });
  read();
  onChange();
}

export const numbersIn = (text: string): number[] => (text === '' ? [] : text.split('.').map(Number));

/** The search as a test: a regular expression where it is one, and else plain text. */
export function searchTest(): (text: string) => boolean {
  const plain = state.search.toLowerCase();
  const hasPlain = (text: string) => text.toLowerCase().includes(plain);
  try {
    const pattern = new RegExp(state.search, 'i');
    return (text) => hasPlain(text) || pattern.test(text);
  } catch {
    return hasPlain;
  }
}
