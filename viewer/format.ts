// Formats numbers and names in the same way as the terminal reports.
import { type Change, data } from './data';

export const number = (value: number): string =>
  value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });

export const whole = (value: number): string => number(Math.round(value));

export const count = (value: number, noun: string): string => `${whole(value)} ${noun}${Math.round(value) === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;

export const percent = (part: number, total: number): string => `${(total > 0 ? (100 * part) / total : 0).toFixed(1)}%`;

export function duration(ns: number): string {
  const ms = ns / 1e6;
  if (ns > 0 && ns < 1000) return `${Math.round(ns)} ns`;
  if (ns > 0 && ns < 99_950) return `${(ms * 1000).toFixed(1)} µs`;
  return ms >= 999.5 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms >= 99.95 ? 0 : ms >= 9.995 ? 1 : 2)} ms`;
}

export function size(bytes: number): string {
  const kb = bytes / 1000;
  if (bytes < 1000) return `${Math.round(bytes)} B`;
  return kb < 999.5 ? `${kb.toFixed(0)} kB` : kb < 999_950 ? `${(kb / 1000).toFixed(1)} MB` : `${(kb / 1e6).toFixed(2)} GB`;
}

export const amount = (value: number, unit: string): string => (unit === 'ns' ? duration(value) : unit === 'bytes' ? size(value) : number(value));

export const signed = (value: number, unit: string): string => (value < 0 ? '-' : '+') + amount(Math.abs(value), unit);

export function growth({ old, new: now, change }: Change): string {
  if (old === 0) return now === 0 ? '+0.0%' : 'new';
  return now === 0 ? 'gone' : (change < 0 ? '-' : '+') + percent(Math.abs(change), old);
}

/** Two times in microseconds, with enough digits to tell them apart. */
export function rangeText(from: number, to: number): string {
  const [scale, unit] = to >= 1e6 ? [6, 's'] : [3, 'ms'];
  const digits = Math.max(0, Math.min(scale, scale + 2 - Math.floor(Math.log10(Math.max(to - from, 1)))));
  return [from, to].map((time) => `${(time / 10 ** scale).toFixed(digits)} ${unit}`).join(' to ');
}

/** For the label of an axis: "2.50 s" becomes "2.5 s". */
export const terse = (text: string): string => text.replace(/(\.\d*?)0+ /, '$1 ').replace('. ', ' ');

/** Spells out what would break a line or turn text around. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (letter) => (letter === '\n' ? '\\n' : `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`));

export const nameOf = (fn: number): string => (fn < 0 ? 'all' : printable(data.functions[fn].name));

export function placeOf(fn: number): string {
  if (fn < 0) return '';
  const { file, line, managed } = data.functions[fn];
  const { path } = data.files[file];
  if (line > 0) return `${path}:${line}`;
  return managed ? path : path.slice(path.lastIndexOf('/') + 1);
}

/** Drops outer ones while it is longer than `room`, since the end of a native name says the most. */
export function withoutNamespaces(name: string, room: number): string {
  const rest = name.replace(/^(\w+|\(anonymous namespace\))::(?=.*::)/, '');
  return name.length > room && rest !== name ? withoutNamespaces(rest, room) : name;
}

/** The name, with the file where that alone says nothing. */
export function labelOf(fn: number): string {
  const name = nameOf(fn);
  return name.startsWith('(') && fn >= 0 && data.functions[fn].managed ? `${name} ${placeOf(fn).replace(/.*\//, '')}` : name;
}
