// What `jitscope view` puts into the page; src/cli/page/ writes it. Times are microseconds from the start.

/** Columns of equal length, sorted by time. A row may be the sum of several over a short span. */
export type Rows<Column extends string> = Record<Column | 'time' | 'thread', number[]>;

export interface Fn {
  name: string;
  file: number;
  line: number;
  managed: boolean;
  isType?: boolean;
}

export interface TimedEvent {
  kind: 'gc' | 'compile' | 'deopt' | 'marker';
  time: number;
  thread: number;
  ns: number;
  name: string;
  detail: string;
  fn?: number;
}

export interface HeapPath {
  omitted: number;
  path: { edge: string; type: string; name: string; id: number; repeats: boolean }[];
}

export interface HeapType {
  type: string;
  count: number;
  self: number;
  retained: number;
  paths: (HeapPath & { count: number; self: number })[];
}

export interface Retainer extends HeapPath {
  depth: number;
  label: string;
  count: number;
  retained: number;
}

export interface Data {
  title: string;
  imported: string;
  started: number;
  /** 0 if the profile has no times. */
  duration: number;
  measure: string;
  unit: string;
  labels: string[];
  warnings: string[];
  processes: { pid: number; command: string; runtime: string; ending: string }[];
  threads: { process: number; tid: number; name: string }[];
  functions: Fn[];
  files: { path: string; changed?: boolean; source?: Record<number, string> }[];
  tiers: { name: string; hue: number | null }[];
  /** From stack 1 on; 0 is the empty one. `up` is the distance to the parent. */
  stacks: Record<'up' | 'fn' | 'line' | 'tier' | 'owned', number[]>;
  samples?: Rows<'stack' | 'tier' | 'count' | 'weight'>;
  findings?: { advice: string; share: number; places: { fn: number; place: string }[] }[];
  events: TimedEvent[];
  /** `caller` is one more than the function's number, and 0 for none. */
  calls?: { edges: Rows<'caller' | 'callee' | 'calls' | 'self' | 'total'>; totals: Rows<'fn' | 'total'>; untraced: number };
  types?: string[];
  allocations?: Rows<'stack' | 'type' | 'count' | 'bytes'>;
  /** By the time of birth. An age is in nanoseconds for `gc`, and otherwise in allocations. */
  lives?: Rows<'type' | 'age' | 'alive' | 'count' | 'bytes'> & { precision: 'gc' | 'exact' | 'bounded'; errorBound: number };
  liveHeaps?: { name: string; time: number[]; bytes: number[] }[];
  /** Missing if there was no full collection to judge by. */
  leaks?: { type: string; fn: number; bytes: number; rate: number }[];
  heap?: { title: string; bytes: number; objects: number; typeCount: number; types: HeapType[]; retainers: Retainer[] };
}

/** It is empty until load() has finished. */
export const data = {} as Data;

export async function load(): Promise<void> {
  const text = atob(document.getElementById('data')?.textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  Object.assign(data, await new Response(stream).json());
  // Each time is stored as its distance from the one before.
  for (const rows of [data.samples, data.allocations, data.lives, data.calls?.edges, data.calls?.totals]) {
    const time = rows?.time ?? [];
    for (let i = 1; i < time.length; i++) time[i] += time[i - 1];
  }
}
