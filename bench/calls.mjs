// Measures what --calls costs: for each call, on tsc, and beside Mono's log profiler.
import { readCommandLine } from './command_line.mjs';
import { interleave, locate, printComparison, printMachine, ratios, scratchFolder, timed } from './measure.mjs';
import { jitscope, recorded, workload } from './product.mjs';
import { mcsWorkload } from './workloads.mjs';

/** @type {Record<string, () => void>} */
const suites = { call: eachCall, tsc, mcs };
const { counts: { rounds }, suites: chosen } = readCommandLine('bench-calls', { counts: { rounds: 15 }, suites: Object.keys(suites) });
const scratch = scratchFolder();

/** @type {(command: string[], flag?: string) => string[]} */
const traced = (command, flag = '--calls') => recorded(command, flag);

/** @param {string[]} command @returns {number} */
function countCalls(command) {
  timed(command, scratch);
  return JSON.parse(timed([jitscope, 'calls', '--json', '--limit', '0'], scratch).stdout).calls;
}

function eachCall() {
  const source = workload('calls');
  timed(['mcs', '-optimize', '-out:calls.exe', `${source}.cs`], scratch);
  timed(['dart', 'compile', 'kernel', '-o', 'calls.dill', `${source}.dart`], scratch);
  const commands = { [`Node ${process.version}`]: [process.execPath, `${source}.js`], Mono: ['mono', 'calls.exe'], gjs: ['gjs', '-m', `${source}.js`], Dart: ['dart', 'calls.dill'] };
  for (const [name, command] of Object.entries(commands)) {
    const calls = countCalls(traced(command));
    const baseline = recorded(command);
    const runs = interleave({ baseline, 'baseline again': baseline, '--calls': traced(command), '--counts-only': traced(command, '--counts-only') }, rounds, scratch);
    printComparison(`${calls} calls on ${name}, against jitscope record`, runs, [
      { title: 'ns added to a call', digits: 1, compare: (run, plain) => ((run.cpu - plain.cpu) * 1e9) / calls },
    ]);
  }
}

function tsc() {
  const command = [process.execPath, workload('tsc.cjs')];
  const calls = countCalls(traced(command));
  const runs = interleave({ baseline: command, 'baseline again': command, '--calls': traced(command), '--counts-only': traced(command, '--counts-only') }, rounds, scratch);
  printComparison(`${calls} calls of tsc on Node ${process.version}, against no profiler`, runs, ratios);
}

function mcs() {
  const { command } = mcsWorkload(locate('mono'), scratch, 30);
  const logged = [command[0], '-O=-aot', '--profile=log:calls,output=out.mlpd', ...command.slice(1)];
  const all = traced(command, '--calls=*');
  const runs = interleave({ baseline: logged, 'baseline again': logged, '--calls': traced(command), '--calls=*': all, 'no profiler': command }, rounds, scratch);
  printComparison(`mcs on 30 classes (${countCalls(all)} calls), against log:calls`, runs, ratios);
}

printMachine();
for (const name of chosen) suites[name]();
