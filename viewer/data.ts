// Declares and decodes the data that `jitscope view` embeds in the page. src/cli/page/ writes it. Times are
// microseconds from the start of the recording.
import type { Heaps } from './heap/data';

/** Columns of equal length, sorted by time. A row may be the sum of several over a short span. */
export type Rows<Column extends string> = Record<Column | 'time' | 'thread', ArrayLike<number>>;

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
  /** Where a deopt happened, which can be in an inlined function. */
  lineFn?: number;
  line?: number;
}

/** A long turn of an event loop. Its parts are in nanoseconds, and `call` is the function that blocked. */
export interface Stall {
  time: number;
  ns: number;
  fn: number;
  gc: number;
  blocking: number;
  call?: number;
}

/** `percents` says how busy the loop was in each `step`. */
export interface Loop {
  thread: number;
  from: number;
  to: number;
  step: number;
  utilization: number;
  percents: number[];
  stalls: Stall[];
}

/** By the time of birth. An age is in nanoseconds for `gc` and `free`, and otherwise in allocations. */
export interface Lives extends Rows<'type' | 'age' | 'alive' | 'count' | 'bytes' | 'samples'> {
  precision: 'gc' | 'free' | 'exact' | 'bounded';
  errorBound: number;
  /** How exact lifetimes compare with the runtime's own marks. */
  check: string;
}

export interface Leak {
  type: string;
  fn: number;
  bytes: number;
  rate: number;
  samples: number;
  threads: number[];
}

/** The collector's objects, or the blocks from malloc. `samples` is 0 for what was counted and not estimated. */
export interface Memory {
  types?: string[];
  /** `site` is the part of the stack that ends in the function which answers for the object. */
  allocations?: Rows<'stack' | 'site' | 'type' | 'count' | 'bytes' | 'samples'>;
  lives?: Lives[];
  liveHeaps?: { name: string; time: number[]; bytes: number[] }[];
  leaks?: Leak[];
  /** The terminal's words: if there is no leak, on what was not judged, and on deaths that were not reported. */
  verdict?: string;
  doubts?: string[];
  unfollowed?: string;
}

export type MeasureId = 'samples' | 'calls' | 'allocations' | 'native';

/** As in the JSON of `diff`. */
export interface Change {
  old: number;
  new: number;
  change: number;
  noise: number;
  significant: boolean;
}

export type ChangeRow = Change & { fn: number; type: string };

export interface Comparison {
  measure: MeasureId;
  title: string;
  summary: string;
  unit: string;
  oldRuns: number;
  newRuns: number;
  total: Change;
  rows: ChangeRow[];
  /** Entry n is for a box with 2^-n of its graph's area; see analysis/cpu/run_noise.h. */
  factors: { spread: number; sampling: number }[];
  /** The old runs come first. Functions that match are one in these stacks. */
  stacks: Record<'run' | 'stack' | 'type' | 'value' | 'variance', ArrayLike<number>>;
}

export interface Data extends Memory {
  title: string;
  imported: string;
  started: number;
  /** 0 if the profile has no times. */
  duration: number;
  measure: string;
  unit: string;
  labels: string[];
  /** Arguments, strings and keys are left out. */
  redacted: boolean;
  warnings: string[];
  /** The options that left something out of the page, and the weight of all samples before they did. */
  filter: string;
  unfiltered: number;
  /** What `diff` was asked to compare. */
  opening: MeasureId | 'heap' | '';
  comparisons: Comparison[];
  processes: { pid: number; command: string; runtime: string; ending: string }[];
  /** For each process, whether it could report such events. */
  recorded: Record<'collections' | 'compiles' | 'deopts', boolean[]>;
  /** `isKept` is false if the filter left the thread out. */
  threads: { process: number; tid: number; name: string; isKept: boolean }[];
  functions: Fn[];
  files: { path: string; changed?: boolean; source?: Record<number, string> }[];
  tiers: { name: string; hue: number | null }[];
  /** Stack 0 is the empty one. `up` is the distance to the parent. `rule` counts `advice.rules` from 1. */
  stacks: Record<'up' | 'fn' | 'line' | 'tier' | 'owned' | 'rule', ArrayLike<number>>;
  samples?: Rows<'stack' | 'tier' | 'count' | 'weight'>;
  /** The texts and limits of `top`; see analysis/cpu/advice.h. */
  advice: { rules: string[]; leastShare: number; lines: number; deoptLoop: number; stall: number; tiers: { tier: string; leastShare: number; text: string }[] };
  events: TimedEvent[];
  loops: Loop[];
  /** load() adds them to the events. */
  compiles: Rows<'fn' | 'tier' | 'count'>;
  /** `caller` is one more than the function's number, and 0 for none. */
  calls?: { edges: Rows<'caller' | 'callee' | 'calls' | 'self' | 'total'>; totals: Rows<'fn' | 'total'>; untraced: number; warnings: string[]; isTimed: boolean };
  /** Blocks from malloc. Nothing adds them to the collector's objects. */
  native: Memory;
  resident: { process: number; end: number; time: number[]; bytes: number[] }[];
  heap?: Heaps;
}

/** It is empty until load() has finished. */
export const data = {} as Data;

const PIECE = 1 << 17;
const COLUMN_TYPES = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: Float64Array };

interface ColumnPlace {
  at: number;
  length: number;
  size: keyof typeof COLUMN_TYPES;
}

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

async function unpack(packed: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(new DataView(packed.buffer).getUint32(packed.length - 4, true));
  const { readable, writable } = new DecompressionStream('gzip');
  const writer = writable.getWriter();
  let filled = 0;
  const write = (piece: Uint8Array) => {
    bytes.set(piece, filled);
    filled += piece.length;
  };
  // Each piece is copied while it is still in the processor's cache.
  const feed = async () => {
    for (let at = 0; at < packed.length; at += PIECE) await writer.write(packed.subarray(at, at + PIECE));
    await writer.close();
  };
  await Promise.all([feed(), readable.pipeTo(new WritableStream({ write }))]);
  return bytes.buffer;
}

/** Puts each column of a table where the JSON has its place. A time is stored as its distance from the one before. */
function fillColumns(table: object, buffer: ArrayBuffer): void {
  for (const [key, place] of Object.entries(table)) {
    if (typeof place !== 'object') continue;
    const { at, length, size } = place as ColumnPlace;
    let column = new COLUMN_TYPES[size](buffer, at, length);
    if (key === 'time') {
      column = new Float64Array(column);
      for (let i = 1; i < length; i++) column[i] += column[i - 1];
    }
    Object.assign(table, { [key]: column });
  }
}

/** The page holds the columns, the JSON and the size of the columns, gzipped and in base 64. */
export async function load(): Promise<void> {
  const buffer = await unpack(decode(document.getElementById('data')?.textContent ?? ''));
  const end = buffer.byteLength - 8;
  Object.assign(data, JSON.parse(new TextDecoder().decode(buffer.slice(new DataView(buffer).getFloat64(end, true), end))));
  const ofMemory = [data, data.native].flatMap(({ allocations, lives }) => [allocations, ...(lives ?? [])]);
  for (const table of [data.stacks, data.samples, data.compiles, data.calls?.edges, data.calls?.totals, ...ofMemory, ...data.comparisons.map(({ stacks }) => stacks)]) {
    if (table) fillColumns(table, buffer);
  }
  const { time, thread, fn, tier } = data.compiles;
  for (let i = 0; i < time.length; i++) {
    data.events.push({ kind: 'compile', time: time[i], thread: thread[i], ns: 0, name: data.functions[fn[i]].name, detail: data.tiers[tier[i]].name });
  }
}
