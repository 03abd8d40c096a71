// Measures what recording adds to Node's start-up and to its memory, beside Node's own profiler.
import { readCommandLine } from './command_line.mjs';
import { interleave, printComparison, printMachine, scratchFolder, timed } from './measure.mjs';
import { recorded, workload } from './product.mjs';

/** @typedef {import('./measure.mjs').Column} Column */

const PROCESSES = 20;

/** @type {Column['compare']} */
const printedDifference = (run, baseline) => Number(run.stdout) - Number(baseline.stdout);

/** @type {Record<string, { script: string, columns: Column[], processes?: number }>} */
const suites = {
  time: {
    script: 'startup.cjs',
    columns: [
      { title: 'ms added before the first line', digits: 1, compare: printedDifference },
      { title: 'ms added to the whole command', digits: 1, compare: (run, baseline) => (run.wall - baseline.wall) * 1000 },
    ],
  },
  suite: {
    script: 'startup.cjs',
    processes: PROCESSES,
    columns: [{ title: `ms of CPU time added to each of ${PROCESSES} processes`, digits: 1, compare: (run, baseline) => ((run.cpu - baseline.cpu) * 1000) / PROCESSES }],
  },
  memory: { script: 'peak_memory.cjs', columns: [{ title: 'MB added to the peak', digits: 1, compare: printedDifference }] },
};
const { counts: { rounds }, paths: { node }, suites: chosen } = readCommandLine('bench-startup', { counts: { rounds: 30 }, paths: { node: process.execPath }, suites: Object.keys(suites) });
const scratch = scratchFolder();

printMachine();
for (const name of chosen) {
  const { processes } = suites[name];
  /** @param {string[]} flags */
  const command = (...flags) => [...(processes ? ['sh', '-c', `for i in $(seq ${processes}); do "$@"; done`, 'sh'] : []), node, ...flags, workload(suites[name].script)];
  const variants = {
    baseline: command(),
    'baseline again': command(),
    'jitscope record': recorded(command()),
    'node --cpu-prof': command('--cpu-prof', '--cpu-prof-name=out.cpuprofile'),
  };
  printComparison(`${name} on Node ${timed([node, '--version'], scratch).stdout.trim()}`, interleave(variants, rounds, scratch), suites[name].columns);
}
