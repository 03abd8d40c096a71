// Measures what --calls costs: for each call, on tsc, and beside Mono's log profiler.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, locate, printComparison, printMachine, ratios, scratchFolder, timed } from './measure.mjs';
import { mcsWorkload } from './workloads.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '15' }, help: { type: 'boolean' } },
});
const rounds = Number(values.rounds);
const here = path.dirname(fileURLToPath(import.meta.url));
const jitscope = path.join(here, '../build/bin/jitscope');
const scratch = scratchFolder();
process.env.XDG_CACHE_HOME = scratch;

/** @type {(command: string[], flag?: string) => string[]} */
const traced = (command, flag = '--calls') => [jitscope, 'record', flag, '--', ...command];

/** @param {string[]} command @returns {number} */
function countCalls(command) {
  timed(command, scratch);
  return JSON.parse(timed([jitscope, 'calls', '--json', '--limit', '0'], scratch).stdout).calls;
}

function eachCall() {
  const source = path.join(here, 'workloads/calls');
  timed(['mcs', '-optimize', '-out:calls.exe', `${source}.cs`], scratch);
  timed(['dart', 'compile', 'kernel', '-o', 'calls.dill', `${source}.dart`], scratch);
  const commands = { [`Node ${process.version}`]: [process.execPath, `${source}.js`], Mono: ['mono', 'calls.exe'], gjs: ['gjs', '-m', `${source}.js`], Dart: ['dart', 'calls.dill'] };
  for (const [name, command] of Object.entries(commands)) {
    const calls = countCalls(traced(command));
    const baseline = [jitscope, 'record', '--', ...command];
    const runs = interleave({ baseline, 'baseline again': baseline, '--calls': traced(command) }, rounds, scratch);
    printComparison(`${calls} calls on ${name}, against jitscope record`, runs, [
      { title: 'ns added to a call', digits: 1, compare: (run, plain) => ((run.cpu - plain.cpu) * 1e9) / calls },
    ]);
  }
}

function tsc() {
  const command = [process.execPath, path.join(here, 'workloads/tsc.cjs')];
  const calls = countCalls(traced(command));
  const cold = ['sh', '-c', 'XDG_CACHE_HOME=$(mktemp -d "$PWD/cache-XXXXXX") exec "$@"', 'sh', ...traced(command)];
  const runs = interleave({ baseline: command, 'baseline again': command, '--calls': traced(command), '--calls, with an empty cache': cold }, rounds, scratch);
  printComparison(`${calls} calls of tsc on Node ${process.version}, against no profiler`, runs, ratios);
}

function mcs() {
  const { command } = mcsWorkload(locate('mono'), scratch, 30);
  const logged = [command[0], '-O=-aot', '--profile=log:calls,output=out.mlpd', ...command.slice(1)];
  const all = traced(command, '--calls=*');
  const runs = interleave({ baseline: logged, 'baseline again': logged, '--calls': traced(command), '--calls=*': all, 'no profiler': command }, rounds, scratch);
  printComparison(`mcs on 30 classes (${countCalls(all)} calls), against log:calls`, runs, ratios);
}

/** @type {Record<string, () => void>} */
const suites = { call: eachCall, tsc, mcs };

if (values.help || !/^[1-9]\d*$/.test(values.rounds) || positionals.some((name) => !(name in suites))) {
  console.error(`usage: scripts/bench-calls [--rounds N] [${Object.keys(suites).join('|')}]...`);
  process.exit(values.help ? 0 : 2);
}

printMachine();
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) suites[name]();
