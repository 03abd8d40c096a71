// The help on keyboard shortcuts.
import { h } from '../widgets/dom';

const KEYS = [
  ['1 to 7', 'Views'],
  ['/', 'Search, by text or a regular expression'],
  ['g, Shift+g', 'The next and the previous match. In the search box: Enter, Shift+Enter'],
  ['m', 'The next measure: samples, calls, allocations'],
  ['i', 'Invert the flame graph'],
  ['n', 'Show or hide runtime and native frames'],
  ['c', 'Show or hide the changes, in a page from diff'],
  ['Arrows', 'Move among boxes or rows, and open or close a tree’s row; on the timeline, move and size the range'],
  ['Enter, Backspace', 'Zoom into a box, and out by one'],
  ['f', "A box's callers, callees and source"],
  ['z', 'Show only the range on the timeline'],
  ['Esc', 'Clear the search, then the zoom, then the selection'],
  ['t', 'Light or dark'],
  ['?', 'This list'],
];

export const help = h(
  'dialog',
  { 'aria-label': 'Keys', onclick: () => help.close() },
  h('h2', {}, 'Keys'),
  h('dl', {}, KEYS.map(([keys, meaning]) => [h('dt', {}, h('kbd', {}, keys)), h('dd', {}, meaning)])),
  h('p', { class: 'note' }, 'The address always holds the view. Send the part after “#” along with the file.'),
) as HTMLDialogElement;
