// Measures exact lifetimes on Mono's C# compiler, beside forced collections, and the speed of the Merlin engine.
import fs from 'node:fs';
import path from 'node:path';
import { readCommandLine } from './command_line.mjs';
import { interleave, locate, megabytes, printComparison, printMachine, ratios, scratchFolder, summarize, timed, withPeak } from './measure.mjs';
import { jitscope, native, recorded } from './product.mjs';
import { mcsWorkload } from './workloads.mjs';

/** @type {Record<string, () => void>} */
const suites = { mcs, engine };
const { counts: { rounds }, suites: chosen } = readCommandLine('bench-lifetimes', { counts: { rounds: 8 }, suites: Object.keys(suites) });
const scratch = scratchFolder();

/**
 * @param {string} file
 * @returns {number}
 */
function eventsOf(file) {
  const { events, complete, inconsistencies } = JSON.parse(timed([jitscope, 'lifetimes', file, '--json', '--by', 'type', '--limit', '1'], scratch).stdout);
  if (!complete || inconsistencies > 0) throw new Error(`${file} is not a whole and consistent trace`);
  return events;
}

function mcs() {
  const { command } = mcsWorkload(locate('mono'), scratch);
  /** @type {(flag: string, file: string) => string[]} */
  const traced = (flag, file) => recorded(command, '-o', file, flag);
  /** @type {(interval: number) => string[]} */
  const forced = (interval) => ['env', `LD_LIBRARY_PATH=${native('')}`, command[0], `--profile=forced:${interval}`, ...command.slice(1)];
  const intervals = [20_000, 5_000];
  const runs = interleave(
    {
      baseline: command,
      'baseline again': command,
      '--exact-lifetimes': traced('--exact-lifetimes', 'exact.jitscope'),
      '--exact-lifetimes=100': traced('--exact-lifetimes=100', 'other.jitscope'),
      '--verify-lifetimes': traced('--verify-lifetimes', 'other.jitscope'),
      'the report': [jitscope, 'lifetimes', 'exact.jitscope'],
      'no forced collection': forced(1e15),
      ...Object.fromEntries(intervals.map((interval) => [`one in ${interval}`, forced(interval)])),
    },
    rounds,
    scratch,
  );
  printComparison('mcs', runs, ratios);
  console.log(`\n${eventsOf('exact.jitscope').toLocaleString('en')} events in ${(fs.statSync(path.join(scratch, 'exact.jitscope')).size / 1e6).toFixed(1)} MB`);
  // The collections are spread evenly over the allocations, so each stands for `interval` like it.
  for (const interval of intervals) {
    const seconds = runs[`one in ${interval}`].map(({ cpu }, i) => (cpu - runs['no forced collection'][i].cpu) * interval);
    const factors = seconds.map((each, i) => each / (runs['--exact-lifetimes'][i].cpu + runs['the report'][i].cpu));
    console.log(`From one in ${interval}: a collection at each allocation takes ${summarize(seconds, 0)} s, ${summarize(factors, 0)} times ours with its report`);
  }
}

function engine() {
  const files = { short: 3e6, 'short again': 3e6, long: 30e6 };
  for (const [file, objects] of Object.entries(files)) timed(recorded([native('heap_trace'), `${objects}`], '-o', file), scratch);
  const runs = interleave(Object.fromEntries(Object.keys(files).map((file) => [file, withPeak([jitscope, 'lifetimes', file])])), rounds, scratch);
  console.log(`\njitscope lifetimes, ${rounds} rounds\n\n| | million events | million a second | CPU ratio | peak MB |\n|---|---|---|---|---|`);
  for (const [file, own] of Object.entries(runs)) {
    const millions = eventsOf(file) / 1e6;
    const cells = [own.map(({ cpu }) => millions / cpu), own.map(({ cpu }, i) => cpu / runs.short[i].cpu), own.map(({ stdout }) => megabytes(stdout))];
    console.log(`| ${file} | ${millions.toFixed(0)} | ${cells.map((cell) => summarize(cell, 1)).join(' | ')} |`);
  }
}

printMachine();
for (const name of chosen) suites[name]();
