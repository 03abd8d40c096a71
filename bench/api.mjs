// Measures the C API: a traced call beside uftrace and beside the clock that it cannot do without, and the
// live code map beside std::map. Each program times its own loop.
import { readCommandLine } from './command_line.mjs';
import { interleave, printMachine, scratchFolder, summarize } from './measure.mjs';
import { native, recorded } from './product.mjs';

/** @type {Record<string, () => void>} */
const suites = { calls, code };
const { counts: { rounds }, suites: chosen } = readCommandLine('bench-api', { counts: { rounds: 15 }, suites: Object.keys(suites) });
const scratch = scratchFolder();

function calls() {
  const loop = (/** @type {string} */ mode, /** @type {number} */ millions) => [native('call_cost'), mode, String(millions * 1e6)];
  const { baseline, ...others } = interleave(
    {
      baseline: loop('plain', 50),
      'baseline again': loop('plain', 50),
      'site off': loop('off', 50),
      'site on, no hook': loop('on', 50),
      'enter and leave, not traced': loop('enter', 50),
      'an event, not recorded': loop('event', 50),
      'an empty hook': loop('hook', 5),
      'two reads of the cycle counter': loop('clock', 5),
      'traced through the stub': recorded(loop('on', 5), '--calls'),
      'traced by enter and leave': recorded(loop('enter', 5), '--calls'),
      'traced through the stub, system clock': recorded(loop('on', 2), '--calls', '--calls-clock', 'system'),
      'traced through the stub, with timeline': recorded(loop('on', 2), '--calls-timeline'),
      'uftrace record': ['uftrace', 'record', '--no-libcall', '--no-event', native('call_cost_uftrace'), 'plain', '2000000'],
    },
    rounds,
    scratch,
  );
  const nanos = (/** @type {import('./measure.mjs').Run[]} */ runs) => runs.map((run, i) => Number(run.stdout) - Number(baseline[i].stdout));
  const peer = nanos(others['uftrace record']);
  console.log(`\ncalls, ${rounds} rounds; baseline ${summarize(baseline.map((run) => Number(run.stdout)), 2)} ns\n`);
  console.log('| | ns added to a call | ratio to uftrace |\n|---|---|---|');
  for (const [name, runs] of Object.entries(others)) {
    const ratio = name.startsWith('traced') ? summarize(nanos(runs).map((value, i) => value / peer[i]), 2) : '';
    console.log(`| ${name} | ${summarize(nanos(runs), 1)} | ${ratio} |`);
  }
}

function code() {
  const rate = (/** @type {string[]} */ ...words) => [native('code_rate'), ...words];
  const results = interleave(
    {
      'std::map, random': rate('map', 'random'),
      'library, random': rate('library', 'random'),
      'the same again': rate('library', 'random'),
      'library, random, recorded': recorded(rate('library', 'random')),
      'library, in order': rate('library', 'ordered'),
      'library, in order, recorded': recorded(rate('library', 'ordered')),
    },
    rounds,
    scratch,
  );
  console.log(`\ncode, ${rounds} rounds; millions a second, with a million live objects\n`);
  console.log('| | events | lookups | lookups with the name |\n|---|---|---|---|');
  for (const [name, runs] of Object.entries(results)) {
    const cells = [0, 1, 2].map((column) => summarize(runs.map((run) => Number(run.stdout.split(' ')[column])), 2));
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
}

printMachine();
for (const name of chosen) suites[name]();
