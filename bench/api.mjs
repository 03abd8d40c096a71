// Measures the C API: a traced call beside uftrace and beside the clock that it cannot do without, and the
// live code map beside std::map. Each program times its own loop.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, summarize } from './measure.mjs';

const build = fileURLToPath(new URL('../build', import.meta.url));
const native = (/** @type {string} */ name) => path.join(build, 'bench/native', name);
const record = (/** @type {string[]} */ ...flags) => [path.join(build, 'bin/jitscope'), 'record', ...flags, '--'];
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'jitscope-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

/** @param {number} rounds */
function calls(rounds) {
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
      'traced through the stub': [...record('--calls'), ...loop('on', 5)],
      'traced by enter and leave': [...record('--calls'), ...loop('enter', 5)],
      'traced through the stub, system clock': [...record('--calls', '--calls-clock', 'system'), ...loop('on', 2)],
      'traced through the stub, with timeline': [...record('--calls-timeline'), ...loop('on', 2)],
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

/** @param {number} rounds */
function code(rounds) {
  const rate = (/** @type {string[]} */ ...words) => [native('code_rate'), ...words];
  const results = interleave(
    {
      'std::map, random': rate('map', 'random'),
      'library, random': rate('library', 'random'),
      'the same again': rate('library', 'random'),
      'library, random, recorded': [...record(), ...rate('library', 'random')],
      'library, in order': rate('library', 'ordered'),
      'library, in order, recorded': [...record(), ...rate('library', 'ordered')],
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

/** @type {Record<string, { run: (rounds: number) => void, rounds: number }>} */
const suites = { calls: { run: calls, rounds: 30 }, code: { run: code, rounds: 5 } };

const { values, positionals } = parseArgs({ allowPositionals: true, options: { rounds: { type: 'string' }, help: { type: 'boolean' } } });
const badRounds = values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds);
if (values.help || badRounds || positionals.some((name) => !(name in suites))) {
  console.error(`usage: scripts/bench-api [--rounds N] [${Object.keys(suites).join('|')}]...`);
  process.exit(values.help ? 0 : 2);
}
console.log(`${os.cpus()[0].model}, ${os.cpus().length} cores, Linux ${os.release()}`);
console.log('Each cell is a median (95% confidence interval).');
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) suites[name].run(Number(values.rounds ?? suites[name].rounds));
