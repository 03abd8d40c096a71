// A table whose rows open to show the rows below them, by a click on their arrow or by the left and right keys.
import { change } from '../state';
import { type Child, h } from '../widgets/dom';
import { type Column, table } from '../widgets/table';

export interface Branch<Row> {
  /** It is unique in the page. */
  key: string;
  row: Row;
  label: Child;
  /** A leaf has none. */
  children?(): Branch<Row>[];
  choose?(): void;
}

interface TreeOptions<Row> {
  heading: string;
  chosen?: string;
  /** Whether the arrow keys choose a row, and do not only go to it. */
  follows?: boolean;
  /** For a row that the user has neither opened nor closed. */
  startsOpen?(row: Row): boolean;
}

interface Line<Row> extends Branch<Row> {
  depth: number;
  isOpen: boolean;
  parent: number;
}

const MOST_INDENTS = 24;

/** By key, whether the user opened a row or closed it. */
export const opened = new Map<string, boolean>();

export function treeTable<Row>(columns: Column<Row>[], roots: Branch<Row>[], { heading, chosen, follows, startsOpen }: TreeOptions<Row>): HTMLElement {
  const lines: Line<Row>[] = [];
  const add = (branch: Branch<Row>, depth: number, parent: number) => {
    const isOpen = branch.children !== undefined && (opened.get(branch.key) ?? startsOpen?.(branch.row) ?? false);
    const index = lines.push({ ...branch, depth, isOpen, parent }) - 1;
    if (isOpen) for (const child of branch.children?.() ?? []) add(child, depth + 1, index);
  };
  for (const root of roots) add(root, 0, -1);

  const flip = (line: Line<Row>) => {
    opened.set(line.key, !line.isOpen);
    if (follows && line.choose) line.choose();
    else change({}, true);
  };
  const label = (line: Line<Row>) => {
    const onclick = (event: MouseEvent) => {
      event.stopPropagation();
      flip(line);
    };
    return [h('span', { class: 'arrow', style: `--depth:${Math.min(line.depth, MOST_INDENTS)}`, onclick: line.children && onclick }), line.label];
  };
  const ofLines = ({ title, hint, value, text, share }: Column<Row>): Column<Line<Row>> => ({
    title,
    hint,
    value: ({ row }) => value(row),
    text: text && (({ row }) => text(row)),
    share: share && (({ row }) => share(row)),
  });
  const element = table([...columns.map(ofLines), { title: heading, kind: 'name', value: () => '', text: label }], lines, { limit: lines.length, keyOf: ({ key }) => key, chosen, choose: (line) => line.choose?.(), follows });
  const shown = [...element.querySelectorAll<HTMLElement>('tbody tr')];
  const goTo = (index: number) => {
    shown[index]?.focus();
    if (follows) lines[index]?.choose?.();
  };
  element.querySelector('table')?.setAttribute('role', 'treegrid');
  shown.forEach((row, index) => {
    const line = lines[index];
    row.setAttribute('aria-level', String(line.depth + 1));
    if (line.children) row.setAttribute('aria-expanded', String(line.isOpen));
    if (line.children && !line.choose) row.addEventListener('click', () => flip(line));
    row.addEventListener('keydown', (event) => {
      // With Alt, these keys are the browser's Back and Forward.
      if (event.altKey || event.metaKey || !['ArrowLeft', 'ArrowRight'].includes(event.key)) return;
      event.preventDefault();
      const wantsOpen = event.key === 'ArrowRight';
      if (line.children && line.isOpen !== wantsOpen) flip(line);
      else if (line.children || !wantsOpen) goTo(wantsOpen ? index + 1 : line.parent);
    });
  });
  return element;
}
