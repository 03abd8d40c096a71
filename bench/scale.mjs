// Measures what a sample takes on disk, and how `top` grows with the number of samples.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { readCommandLine } from './command_line.mjs';
import { interleave, megabytes, printMachine, scratchFolder, summarize, timed, withPeak } from './measure.mjs';
import { jitscope, native, recorded, samplesIn, workload } from './product.mjs';

const { counts: { rounds } } = readCommandLine('bench-scale', { counts: { rounds: 5 } });
const scratch = scratchFolder();

/** @type {(bytes: Buffer) => Buffer} It came with Node 22.15, after the version of our types. */
const decompress = Reflect.get(zlib, 'zstdDecompressSync');

/**
 * The size of its blocks of samples, which do not compress; see docs/format.md.
 * @param {Buffer} file
 */
function bytesOfSamples(file) {
  const [FILE_HEADER, CHUNK_HEADER, SAMPLE_BLOCK] = [16, 32, 45];
  let bytes = 0;
  for (let at = FILE_HEADER, end; at < file.length; at = end) {
    end = at + CHUNK_HEADER + file.readUInt32LE(at + 8);
    const records = decompress(file.subarray(at + CHUNK_HEADER, end));
    if (records[0] !== SAMPLE_BLOCK) continue;
    const size = records.subarray(1, records.findIndex((byte, i) => i > 0 && byte < 0x80) + 1);
    bytes += 1 + size.length + size.reduceRight((value, byte) => value * 0x80 + (byte & 0x7f), 0);
  }
  return bytes;
}

/** @param {number} hz */
function recordCompiler(hz) {
  const file = path.join(scratch, `${hz}.jitscope`);
  timed(recorded([process.execPath, workload('tsc.cjs')], '-o', file, '--hz', `${hz}`), scratch);
  const content = fs.readFileSync(file);
  return { file, samples: samplesIn(file), bytes: content.length, own: bytesOfSamples(content) };
}

printMachine();
const pairs = Array.from({ length: rounds }, () => ({ sparse: recordCompiler(1), usual: recordCompiler(1000) }));
console.log(`\ntsc on Node ${process.version}, ${rounds} rounds\n
| | |\n|---|---|
| Samples | ${summarize(pairs.map(({ usual }) => usual.samples), 0)} |
| The file, in kB | ${summarize(pairs.map(({ usual }) => usual.bytes / 1000), 0)} |
| Bytes of a sample | ${summarize(pairs.map(({ usual }) => usual.own / usual.samples), 1)} |
| Bytes that it adds to a recording at 1 Hz | ${summarize(pairs.map(({ usual, sparse }) => (usual.bytes - sparse.bytes) / (usual.samples - sparse.samples)), 1)} |`);

/** @param {number} samples */
function topOn(samples) {
  const file = path.join(scratch, `${samples}.repeated`);
  timed(['sh', '-c', '"$0" "$1" <"$2" >"$3"', native('repeat_samples'), `${samples}`, pairs[0].usual.file, file], scratch);
  if (samplesIn(file) !== samples) throw new Error(`${file} does not have ${samples} samples`);
  return withPeak([jitscope, 'top', file]);
}

const million = topOn(1e6);
const runs = interleave({ '1 million': million, 'the same again': million, '10 million': topOn(1e7) }, rounds, scratch);
console.log(`\n\`top\` on those samples, repeated\n\n| Samples | Seconds | Ratio | Peak MB |\n|---|---|---|---|`);
for (const [name, own] of Object.entries(runs)) {
  const ratio = summarize(own.map(({ wall }, i) => wall / runs['1 million'][i].wall), 2);
  console.log(`| ${name} | ${summarize(own.map(({ wall }) => wall), 2)} | ${ratio} | ${summarize(own.map(({ stdout }) => megabytes(stdout)), 0)} |`);
}
