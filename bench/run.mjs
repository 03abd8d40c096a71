// Measures what recording costs, beside Node's own profiler, perf, the timer alone and the baseline run twice.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, printComparison, printMachine, ratios, samplingVariants, scratchFolder } from './measure.mjs';

/** @typedef {import('./measure.mjs').Column} Column */

/** @type {Column['compare']} */
const printedDifference = (run, baseline) => Number(run.stdout) - Number(baseline.stdout);

/** @type {Record<string, { workload: string, rounds: number, columns: Column[] }>} */
const suites = {
  tsc: { workload: 'tsc.cjs', rounds: 30, columns: ratios },
  startup: {
    workload: 'startup.cjs',
    rounds: 60,
    columns: [
      { title: 'ms added before the first line', digits: 1, compare: printedDifference },
      { title: 'ms added to the whole command', digits: 1, compare: (run, baseline) => (run.wall - baseline.wall) * 1000 },
    ],
  },
  memory: {
    workload: 'peak_memory.cjs',
    rounds: 7,
    columns: [{ title: 'MB added to the peak', digits: 1, compare: printedDifference }],
  },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { node: { type: 'string', multiple: true }, rounds: { type: 'string' }, help: { type: 'boolean' } },
});
const badRounds = values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds);
if (values.help || badRounds || positionals.some((name) => !(name in suites))) {
  console.error(`usage: scripts/bench [--node PATH]... [--rounds N] [${Object.keys(suites).join('|')}]...`);
  process.exit(values.help ? 0 : 2);
}

const here = path.dirname(fileURLToPath(import.meta.url));
const scratch = scratchFolder();

printMachine();
for (const node of values.node ?? [process.execPath]) {
  for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) {
    const { workload, columns, rounds: defaultRounds } = suites[name];
    const rounds = Number(values.rounds ?? defaultRounds);
    const script = path.join(here, 'workloads', workload);
    const variants = {
      ...samplingVariants(path.join(here, '../build'), [node, script]),
      'node --cpu-prof': [node, '--cpu-prof', '--cpu-prof-interval=1000', '--cpu-prof-name=out.cpuprofile', script],
    };
    const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();
    printComparison(`${name} on Node ${version}`, interleave(variants, rounds, scratch), columns);
  }
}
