// Measures --native-allocs beside heaptrack, which records every call of malloc.
import { readCommandLine } from './command_line.mjs';
import { interleave, locate, printComparison, printMachine, ratios, scratchFolder } from './measure.mjs';
import { native, recorded, workload } from './product.mjs';
import { gjsWorkload, mcsWorkload } from './workloads.mjs';

/** @type {Record<string, () => string[]>} */
const suites = {
  loop: () => [native('malloc_loop')],
  tsc: () => [process.execPath, workload('tsc.cjs')],
  mcs: () => mcsWorkload(locate('mono'), scratch).command,
  records: () => gjsWorkload(locate('gjs'), 'records').command,
};
const { counts: { rounds }, suites: chosen } = readCommandLine('bench-native-allocs', { counts: { rounds: 15 }, suites: Object.keys(suites) });
const scratch = scratchFolder();

printMachine();
for (const name of chosen) {
  const command = suites[name]();
  const variants = {
    baseline: command,
    'baseline again': command,
    record: recorded(command),
    'record --native-allocs': recorded(command, '--native-allocs'),
    heaptrack: [locate('heaptrack'), '-o', 'heaptrack', ...command],
  };
  printComparison(name, interleave(variants, rounds, scratch), ratios);
}
