// The help on keyboard shortcuts.
import { h } from '../widgets/dom';

const KEYS = [
  ['1 to 5', 'Views'],
  ['/', 'Search, by text or a regular expression'],
  ['M', 'The next measure: samples, calls, allocations'],
  ['I', 'Invert the flame graph'],
  ['N', 'Show or hide runtime and native frames'],
  ['Arrows', 'Move among boxes or rows; on the timeline, move and size the range'],
  ['Enter, Backspace', 'Zoom into a box, and out by one'],
  ['F', "A box's callers, callees and source"],
  ['Z', 'Show only the range on the timeline'],
  ['Esc', 'Clear the search, then the zoom, then the selection'],
  ['T', 'Light or dark'],
  ['?', 'This list'],
];

export const help = h(
  'dialog',
  { 'aria-label': 'Keys', onclick: () => help.close() },
  h('h2', {}, 'Keys'),
  h('dl', {}, KEYS.map(([keys, meaning]) => [h('dt', {}, h('kbd', {}, keys)), h('dd', {}, meaning)])),
  h('p', { class: 'note' }, 'The address always holds the view. Send the part after “#” along with the file.'),
) as HTMLDialogElement;
