// Measures what --allocs adds to CPU sampling, and --allocs=all beside Mono's log profiler.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, locate, printComparison, printMachine, ratios, scratchFolder, timed } from './measure.mjs';
import { ddcWorkload, gjsWorkload, mcsWorkload } from './workloads.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '30' }, help: { type: 'boolean' } },
});
const rounds = Number(values.rounds);
const here = path.dirname(fileURLToPath(import.meta.url));
const record = [path.join(here, '../build/bin/jitscope'), 'record'];
const scratch = scratchFolder();

/**
 * @param {string} name
 * @param {string[]} command
 * @param {string[]} [peer] The flags of the runtime's own sampler, which is compared with no profiler.
 */
function sampled(name, command, peer) {
  const { plain, withPeer, ...runs } = interleave(
    {
      baseline: [...record, '--', ...command],
      'baseline again': [...record, '--', ...command],
      '--allocs': [...record, '--allocs', '--', ...command],
      ...(peer && { plain: command, withPeer: [command[0], ...peer, ...command.slice(1)] }),
    },
    rounds,
    scratch,
  );
  printComparison(`${name}, against jitscope record`, runs, ratios);
  if (peer) printComparison(`${name}, against no profiler`, { baseline: plain, [peer[0]]: withPeer }, ratios);
}

function everyObject() {
  const { command } = mcsWorkload(locate('mono'), scratch, 30);
  const logged = [command[0], '--profile=log:alloc,output=out.mlpd', ...command.slice(1)];
  const runs = interleave({ baseline: logged, 'baseline again': logged, '--allocs=all': [...record, '--allocs=all', '--', ...command], 'no profiler': command }, rounds, scratch);
  printComparison('mcs on 30 classes, against log:alloc', runs, ratios);
  const [ours, theirs] = ['profile.jitscope', 'out.mlpd'].map((file) => fs.statSync(path.join(scratch, file)).size / 1e6);
  console.log(`\nFiles: ${ours.toFixed(1)} MB against ${theirs.toFixed(1)} MB, a ratio of ${(ours / theirs).toFixed(3)}`);
}

// Each program makes that many million objects, and keeps few.
function memory() {
  const churn = path.join(here, 'workloads/churn');
  timed(['mcs', '-optimize', '-out:churn.exe', `${churn}.cs`], scratch);
  const commands = { node: [process.execPath, `${churn}.js`], mono: ['mono', 'churn.exe'], gjs: ['gjs', '-m', `${churn}.js`], dart: ['dart', 'run', `${churn}.dart`] };
  console.log('\nMB that --allocs=2k adds to the peak\n\n| | 20 million objects | 100 million |\n|---|---|---|');
  for (const [name, command] of Object.entries(commands)) {
    /** @type {(millions: number, flags: string[]) => number} */
    const peak = (millions, flags) => {
      timed([...record, ...flags, '--', 'env', `MILLIONS=${millions}`, 'time', '-o', 'peak', '-f', '%M', ...command], scratch);
      return Number(fs.readFileSync(path.join(scratch, 'peak'), 'utf8')) / 1000;
    };
    const added = [20, 100].map((millions) => (peak(millions, ['--allocs=2k']) - peak(millions, [])).toFixed(0));
    console.log(`| ${name} | ${added.join(' | ')} |`);
  }
}

/** @type {Record<string, () => void>} */
const suites = {
  tsc: () => sampled(`tsc on Node ${process.version}`, [process.execPath, path.join(here, 'workloads/tsc.cjs')], ['--heap-prof', '--heap-prof-name=out.heapprofile']),
  mcs: () => sampled('mcs', mcsWorkload(locate('mono'), scratch).command),
  records: () => sampled('records on gjs', gjsWorkload(locate('gjs'), 'records').command),
  ddc: () => sampled('ddc', ddcWorkload(locate('dart'), scratch).command),
  all: everyObject,
  memory,
};

if (values.help || !/^[1-9]\d*$/.test(values.rounds) || positionals.some((name) => !(name in suites))) {
  console.error(`usage: scripts/bench-allocs [--rounds N] [${Object.keys(suites).join('|')}]...`);
  process.exit(values.help ? 0 : 2);
}

printMachine();
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) suites[name]();
