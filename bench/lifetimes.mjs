// Measures exact lifetimes on Mono's C# compiler, beside forced collections, and the speed of the Merlin engine.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, locate, printComparison, printMachine, ratios, scratchFolder, summarize, timed, withPeak } from './measure.mjs';
import { mcsWorkload } from './workloads.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '8' }, help: { type: 'boolean' } },
});
const rounds = Number(values.rounds);
const build = path.join(path.dirname(fileURLToPath(import.meta.url)), '../build');
const jitscope = path.join(build, 'bin/jitscope');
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
  const traced = (flag, file) => [jitscope, 'record', '-o', file, flag, '--', ...command];
  /** @type {(interval: number) => string[]} */
  const forced = (interval) => ['env', `LD_LIBRARY_PATH=${build}/bench/native`, command[0], `--profile=forced:${interval}`, ...command.slice(1)];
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
  for (const [file, objects] of Object.entries(files)) timed([jitscope, 'record', '-o', file, '--', path.join(build, 'bench/native/heap_trace'), `${objects}`], scratch);
  const runs = interleave(Object.fromEntries(Object.keys(files).map((file) => [file, withPeak([jitscope, 'lifetimes', file])])), rounds, scratch);
  console.log(`\njitscope lifetimes, ${rounds} rounds\n\n| | million events | million a second | CPU ratio | peak MB |\n|---|---|---|---|---|`);
  for (const [file, own] of Object.entries(runs)) {
    const millions = eventsOf(file) / 1e6;
    const cells = [own.map(({ cpu }) => millions / cpu), own.map(({ cpu }, i) => cpu / runs.short[i].cpu), own.map(({ stdout }) => Number(stdout) / 1000)];
    console.log(`| ${file} | ${millions.toFixed(0)} | ${cells.map((cell) => summarize(cell, 1)).join(' | ')} |`);
  }
}

/** @type {Record<string, () => void>} */
const suites = { mcs, engine };
if (values.help || !/^[1-9]\d*$/.test(values.rounds) || positionals.some((name) => !(name in suites))) {
  console.error('usage: scripts/bench-lifetimes [--rounds N] [mcs|engine]...');
  process.exit(values.help ? 0 : 2);
}

printMachine();
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) suites[name]();
