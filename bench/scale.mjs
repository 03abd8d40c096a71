// Measures what a sample takes on disk, and how `top` grows with the number of samples.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, printMachine, scratchFolder, summarize, timed, withPeak } from './measure.mjs';

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '5' }, help: { type: 'boolean' } } });
if (values.help || !/^[1-9]\d*$/.test(values.rounds)) {
  console.error('usage: scripts/bench-scale [--rounds N]');
  process.exit(values.help ? 0 : 2);
}

const root = path.join(path.dirname(fileURLToPath(import.meta.url)), '..');
const jitscope = path.join(root, 'build/bin/jitscope');
const scratch = scratchFolder();

/** @param {string} file */
const samplesIn = (file) => JSON.parse(execFileSync(jitscope, ['top', file, '--json', '--limit', '0'], { encoding: 'utf8', stdio: 'pipe' })).samples;

/** @param {number} hz */
function recordCompiler(hz) {
  const file = path.join(scratch, `${hz}.jitscope`);
  timed([jitscope, 'record', '-o', file, '--hz', `${hz}`, '--', process.execPath, path.join(root, 'bench/workloads/tsc.cjs')], scratch);
  return { file, samples: samplesIn(file), bytes: fs.statSync(file).size };
}

printMachine();
const [sparse, usual] = [1, 1000].map(recordCompiler);
console.log(`\ntsc on Node ${process.version}: ${usual.samples} samples in ${usual.bytes} bytes, of which a recording at 1 Hz has ${sparse.bytes}`);
console.log(`A sample adds ${((usual.bytes - sparse.bytes) / (usual.samples - sparse.samples)).toFixed(1)} bytes, with the native names that it needs`);

/** @param {number} samples */
function topOn(samples) {
  const file = path.join(scratch, `${samples}.repeated`);
  timed(['sh', '-c', '"$0" "$1" <"$2" >"$3"', path.join(root, 'build/bench/native/repeat_samples'), `${samples}`, usual.file, file], scratch);
  if (samplesIn(file) !== samples) throw new Error(`${file} does not have ${samples} samples`);
  return withPeak([jitscope, 'top', file]);
}

const million = topOn(1e6);
const runs = interleave({ '1 million': million, 'the same again': million, '10 million': topOn(1e7) }, Number(values.rounds), scratch);
console.log(`\n\`top\` on those samples, repeated; ${values.rounds} rounds\n\n| Samples | Seconds | Ratio | Peak MB |\n|---|---|---|---|`);
for (const [name, own] of Object.entries(runs)) {
  const ratio = summarize(own.map(({ wall }, i) => wall / runs['1 million'][i].wall), 2);
  console.log(`| ${name} | ${summarize(own.map(({ wall }) => wall), 2)} | ${ratio} | ${summarize(own.map(({ stdout }) => Number(stdout) / 1000), 0)} |`);
}
