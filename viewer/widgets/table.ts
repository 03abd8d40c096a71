// A table with sortable columns and a selected row.
import { count } from '../format';
import { change, state } from '../state';
import { type Child, h, note } from './dom';

export interface Column<Row> {
  title: string;
  hint?: string;
  /** What it is sorted by. A number is set right, and comes largest first. */
  value(row: Row): number | string;
  text?(row: Row): Child;
  /** The part of the cell that a bar fills. */
  share?(row: Row): number;
  /** A name takes the room that is left, and a place is dim. */
  kind?: 'name' | 'place';
}

export interface TableOptions<Row> {
  /** The title of the column to sort by. With it, the reader can choose another. */
  sort?: string;
  /** The chosen row is shown even if it is past this. */
  limit?: number;
  keyOf?(row: Row): string;
  chosen?: string;
  choose?(row: Row): void;
  /** Whether the arrow keys choose a row, and do not only go to it. */
  follows?: boolean;
}

const KEY_STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15, Home: -Infinity, End: Infinity };

function sorted<Row>(rows: Row[], { value }: Column<Row>, isReversed: boolean): Row[] {
  const order = (a: number | string, b: number | string) => (a === b ? 0 : a < b === (typeof a === 'string') ? -1 : 1);
  return rows.toSorted((a, b) => (isReversed ? -1 : 1) * order(value(a), value(b)));
}

export function table<Row>(columns: Column<Row>[], all: Row[], options: TableOptions<Row> = {}): HTMLElement {
  if (all.length === 0) return note('Nothing in this selection.');
  const { limit = 300, keyOf, choose } = options;
  const isNumeric = (column: Column<Row>) => typeof column.value(all[0]) === 'number';
  const isReversed = state.sort.startsWith('-');
  const titled = (title?: string) => columns.find((column) => column.title === title);
  const by = options.sort === undefined ? undefined : (titled(state.sort.replace(/^-/, '')) ?? titled(options.sort));
  const rows = (by ? sorted(all, by, isReversed) : all).filter((row, index) => index < limit || (keyOf && keyOf(row) === options.chosen));
  const classOf = (column: Column<Row>) => column.kind ?? (column.share ? 'number share' : isNumeric(column) ? 'number' : undefined);

  const heading = (column: Column<Row>) =>
    h(
      'th',
      { class: classOf(column), title: column.hint, 'aria-sort': column === by ? (isNumeric(column) === isReversed ? 'ascending' : 'descending') : undefined },
      by ? h('button', { 'data-key': `sort ${column.title}`, onclick: () => change({ sort: (column === by && !isReversed ? '-' : '') + column.title }) }, column.title) : column.title,
    );
  const cell = (column: Column<Row>, row: Row) => {
    const text = column.text?.(row) ?? String(column.value(row));
    const style = column.share && `--share:${(100 * column.share(row)).toFixed(1)}%`;
    return h('td', { class: classOf(column), style, title: column.kind && column.value(row) }, text);
  };
  const entry = Math.max(0, rows.findIndex((row) => keyOf !== undefined && keyOf(row) === options.chosen));
  const lines: HTMLElement[] = rows.map((row, index) => {
    const onkeydown = (event: KeyboardEvent) => {
      if (event.key === 'Enter') return choose?.(row);
      if (!(event.key in KEY_STEPS)) return;
      event.preventDefault();
      const next = Math.max(0, Math.min(rows.length - 1, index + KEY_STEPS[event.key]));
      lines[next].focus();
      if (options.follows) choose?.(rows[next]);
    };
    const attributes = choose && { tabindex: index === entry ? 0 : -1, 'data-key': keyOf && `row ${keyOf(row)}`, 'aria-current': keyOf && keyOf(row) === options.chosen, onclick: () => choose(row), onkeydown };
    return h('tr', attributes, columns.map((column) => cell(column, row)));
  });
  const rest = all.length - rows.length;
  return h('div', {}, h('table', {}, h('thead', {}, h('tr', {}, columns.map(heading))), h('tbody', {}, lines)), rest > 0 && by && note(`${count(rest, 'more row')}: search, or sort the other way.`));
}
