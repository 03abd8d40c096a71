// Declares the heap snapshots in a page's data, and turns their columns into rows. src/cli/page/heap*.cpp write them.

/** A list for each column. A text is its number among `texts`, and a flag is 0 or 1. */
export type Table<Row> = Record<keyof Row, number[]>;

export interface TypeRow {
  type: string;
  count: number;
  self: number;
  retained: number;
}

/** The last step of a path from the root. */
export interface Step {
  edge: string;
  type: string;
  name: string;
  /** Whether the program made the reference, and not its runtime. */
  isPrograms: number;
}

/** `above` is the row of the step before. In a very long path it is an earlier one, as `depth` tells. Row 0 is the root. */
export interface PathStep extends Step {
  above: number;
  depth: number;
  repeats?: number;
}

/** The objects of one type that are held in the same way. `example` is a row of the objects, or 0. */
export interface PathRow extends PathStep, TypeRow {
  /** The same number in each snapshot that has this path. 0 if the row is here only as a step of other paths. */
  shape: number;
  example: number;
}

export interface ObjectRow extends PathStep {
  id: number;
  self: number;
  retained: number;
}

/** What a list leaves out. */
export interface Rest {
  more: number;
  moreRetained: number;
}

/** The objects of one type that those of the parent row dominate. `largest` is a row of the objects, or 0. */
export interface TreeRow extends Step, TypeRow, Rest {
  parent: number;
  largest: number;
  largestId: number;
}

export interface Neighbour {
  object: number;
  edge: string;
  /** Whether each path to the neighbour passes through the object whose neighbour it is. */
  isDominated: number;
}

/** Each object has a list, which takes the next `length` entries. */
export interface Neighbours {
  lists: Table<Rest & { length: number }>;
  entries: Table<Neighbour>;
}

export interface SnapshotData {
  file: string;
  /** The files that were read as one. */
  series: string[];
  /** A bare snapshot file has none. */
  taken?: { number: number; ns: number; pid: number; tid: number; isMain: boolean };
  title: string;
  bytes: number;
  count: number;
  garbageBytes: number;
  garbageCount: number;
  notes: string[];
  types: Table<TypeRow>;
  tree: Table<TreeRow>;
  objects: Table<ObjectRow>;
  retainers: Neighbours;
  references: Neighbours;
}

export interface Heaps {
  snapshots: SnapshotData[];
  /** By snapshot. */
  paths: Table<PathRow>[];
  /** How many more snapshots the recording has. */
  leftOut: number;
  /** The snapshot that the page opens on, and the one that it is compared with. */
  opening: number | null;
  since: number | null;
  texts: string[];
}

const TEXT_COLUMNS = ['edge', 'type', 'name'];

export function rowsOf<Row>(table: Table<Row>, texts: string[]): Row[] {
  const columns = Object.entries<number[]>(table);
  const rows = columns[0][1].map(() => ({}) as Record<string, number | string>);
  for (const [key, values] of columns) {
    const isText = TEXT_COLUMNS.includes(key);
    values.forEach((value, i) => (rows[i][key] = isText ? texts[value] : value));
  }
  return rows as Row[];
}
