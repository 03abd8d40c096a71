// The columns that the tables of a heap snapshot share.
import { number, signed, size } from '../format';
import { numberColumn, shareColumn } from '../views/columns';
import { type Child, h } from '../widgets/dom';
import type { Column } from '../widgets/table';
import type { Snapshot } from './snapshots';

const RETAINED_HINT = 'What would be freed with them';

export const retainedColumn = numberColumn<{ retained: number }>('Retained', (row) => row.retained, size, RETAINED_HINT);
export const retainedShareColumn = ({ info }: Snapshot) => shareColumn<{ retained: number }>('Retained', { unit: 'bytes', total: info.bytes }, (row) => row.retained, RETAINED_HINT);
export const selfColumn = numberColumn<{ self: number }>('Self', (row) => row.self, size, 'The bytes of the objects themselves');
export const countColumn = numberColumn<{ count: number }>('Objects', (row) => row.count, number);

export const changeCell = (change: number, unit: string): Child => (change === 0 ? '0' : h('span', { class: change > 0 ? 'grew' : 'shrank' }, signed(change, unit)));

/** It sorts by the size of a change, of either sign. */
function changeColumn<Row>(title: string, changeOf: (row: Row) => number, unit: string, hint?: string): Column<Row> {
  return { title, hint, value: (row) => Math.abs(changeOf(row)), text: (row) => changeCell(changeOf(row), unit) };
}

export const typeChangeColumns = [
  changeColumn<{ selfChange: number }>('Change', (row) => row.selfChange, 'bytes', 'In the bytes of the objects themselves'),
  changeColumn<{ countChange: number }>('± objects', (row) => row.countChange, 'objects'),
];
