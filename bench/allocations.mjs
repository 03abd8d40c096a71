// Measures --allocs=all beside Mono's log profiler, and the memory that --allocs takes.
import fs from 'node:fs';
import path from 'node:path';
import { readCommandLine } from './command_line.mjs';
import { interleave, locate, megabytes, printComparison, printMachine, ratios, scratchFolder, timed } from './measure.mjs';
import { recorded, workload } from './product.mjs';
import { mcsWorkload } from './workloads.mjs';

/** @type {Record<string, () => void>} */
const suites = { all: everyObject, memory };
const { counts: { rounds }, suites: chosen } = readCommandLine('bench-allocs', { counts: { rounds: 20 }, suites: Object.keys(suites) });
const scratch = scratchFolder();

function everyObject() {
  const { command } = mcsWorkload(locate('mono'), scratch, 30);
  const logged = [command[0], '--profile=log:alloc,output=out.mlpd', ...command.slice(1)];
  const runs = interleave({ baseline: logged, 'baseline again': logged, '--allocs=all': recorded(command, '--allocs=all'), 'no profiler': command }, rounds, scratch);
  printComparison('mcs on 30 classes, against log:alloc', runs, ratios);
  const [ours, theirs] = ['profile.jitscope', 'out.mlpd'].map((file) => fs.statSync(path.join(scratch, file)).size / 1e6);
  console.log(`\nFiles: ${ours.toFixed(1)} MB against ${theirs.toFixed(1)} MB, a ratio of ${(ours / theirs).toFixed(3)}`);
}

// Each program makes that many million objects, and keeps few.
function memory() {
  const churn = workload('churn');
  timed(['mcs', '-optimize', '-out:churn.exe', `${churn}.cs`], scratch);
  const commands = { node: [process.execPath, `${churn}.js`], mono: ['mono', 'churn.exe'], gjs: ['gjs', '-m', `${churn}.js`], dart: ['dart', 'run', `${churn}.dart`] };
  console.log('\nMB that --allocs=2k adds to the peak\n\n| | 20 million objects | 100 million |\n|---|---|---|');
  for (const [name, command] of Object.entries(commands)) {
    /** @type {(millions: number, flags: string[]) => number} */
    const peak = (millions, flags) => {
      timed(recorded(['env', `MILLIONS=${millions}`, 'time', '-o', 'peak', '-f', '%M', ...command], ...flags), scratch);
      return megabytes(fs.readFileSync(path.join(scratch, 'peak'), 'utf8'));
    };
    const added = [20, 100].map((millions) => (peak(millions, ['--allocs=2k']) - peak(millions, [])).toFixed(0));
    console.log(`| ${name} | ${added.join(' | ')} |`);
  }
}

printMachine();
for (const name of chosen) suites[name]();
