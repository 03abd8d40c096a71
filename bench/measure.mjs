// Interleaved measurement, for a machine whose speed drifts.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** @typedef {{ cpu: number, wall: number, stdout: string }} Run Times are in seconds. */
/** @typedef {{ title: string, digits: number, compare: (run: Run, baseline: Run) => number }} Column */

/** @type {Column[]} */
export const ratios = [
  { title: 'CPU ratio', digits: 3, compare: (run, baseline) => run.cpu / baseline.cpu },
  { title: 'wall ratio', digits: 3, compare: (run, baseline) => run.wall / baseline.wall },
];

/** @param {string} program */
export const locate = (program) => execFileSync('sh', ['-c', 'command -v "$0" || { echo "$0 is not installed" >&2; exit 1; }', program], { encoding: 'utf8' }).trim();

/** A folder that is removed at exit. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'jitscope-bench-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  return folder;
}

/**
 * What makes bash run a command and print its times.
 * @param {string[]} command
 */
export const timing = (command) => ({
  words: ['-c', 'TIMEFORMAT="%3R %3U %3S"; export BENCH_START=$EPOCHREALTIME; time "$@"', 'bash', ...command],
  // Extra certificates would be most of Node's start-up.
  env: { ...process.env, LC_ALL: 'C', NODE_EXTRA_CA_CERTS: undefined },
});

/** @type {(command: string[], ended: { status: number | null, stdout: string, stderr: string }) => Run} */
export function runFrom(command, { status, stdout, stderr }) {
  if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${stderr}`);
  const [wall, user, system] = stderr.trim().split(/\s+/).slice(-3).map(Number);
  return { cpu: user + system, wall, stdout };
}

/**
 * Runs a command to its end. CPU time is user plus system, of the command and all its children.
 * @param {string[]} command
 * @param {string} cwd
 * @returns {Run}
 */
export function timed(command, cwd) {
  const { words, env } = timing(command);
  return runFrom(command, spawnSync('bash', words, { cwd, env, encoding: 'utf8' }));
}

/** @param {string | number} kibibytes As the kernel counts resident memory. */
export const megabytes = (kibibytes) => (Number(kibibytes) * 1024) / 1e6;

/**
 * The same command, with only its peak resident kibibytes as its output.
 * @param {string[]} command
 */
export const withPeak = (command) => ['sh', '-c', 'env time -f %M -o peak "$@" >/dev/null 2>&1 && cat peak', 'sh', ...command];

/**
 * Runs every variant once in each round, after one round of warm-up. The order rotates.
 * @param {Record<string, string[]>} variants
 * @param {number} rounds
 * @param {string} cwd
 * @returns {Record<string, Run[]>}
 */
export function interleave(variants, rounds, cwd) {
  const names = Object.keys(variants);
  /** @type {Record<string, Run[]>} */
  const runs = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (let i = 0; i < names.length; i++) {
      const name = names[(i + round) % names.length];
      const run = timed(variants[name], cwd);
      if (round > 0) runs[name].push(run);
    }
  }
  return runs;
}

/**
 * The median, with a distribution-free 95% confidence interval.
 * @param {number[]} values
 * @param {number} digits
 * @returns {string}
 */
export function summarize(values, digits) {
  const sorted = [...values].sort((a, b) => a - b);
  const count = sorted.length;
  const median = (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2;
  const rank = Math.max(0, Math.floor(count / 2 - 0.98 * Math.sqrt(count)));
  return `${median.toFixed(digits)} (${sorted[rank].toFixed(digits)} to ${sorted[count - 1 - rank].toFixed(digits)})`;
}

export function printMachine() {
  console.log(`${os.cpus()[0].model}, ${os.cpus().length} cores, Linux ${os.release()}`);
  console.log("Each cell compares a run with its round's baseline: median (95% confidence interval).");
}

/**
 * @param {string} title
 * @param {Record<string, Run[]>} runs One of the variants is called "baseline".
 * @param {Column[]} columns
 */
export function printComparison(title, { baseline, ...others }, columns) {
  console.log(`\n${title}, ${baseline.length} rounds; baseline ${summarize(baseline.map((run) => run.cpu), 2)} s of CPU\n`);
  console.log(`| | ${columns.map((column) => column.title).join(' | ')} |\n|${'---|'.repeat(columns.length + 1)}`);
  for (const [variant, runs] of Object.entries(others)) {
    const cells = columns.map(({ compare, digits }) => summarize(runs.map((run, i) => compare(run, baseline[i])), digits));
    console.log(`| ${variant} | ${cells.join(' | ')} |`);
  }
}
