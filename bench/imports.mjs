// Measures how the time and memory of reports grow with large and deep files of other tools.
import fs from 'node:fs';
import path from 'node:path';
import { readCommandLine } from './command_line.mjs';
import { megabytes, printMachine, scratchFolder, timed, withPeak } from './measure.mjs';
import { jitscope } from './product.mjs';

readCommandLine('bench-imports', { counts: {} });
const scratch = scratchFolder();

/** @param {number} count */
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

/** @type {(depth: number, samples: string, deltas: string) => string} */
function chain(depth, samples, deltas) {
  const nodes = upTo(depth).map((id) => ({ id, callFrame: { functionName: `f${id}` }, children: id < depth ? [id + 1] : [] }));
  return `{"nodes":${JSON.stringify(nodes)},"samples":[${samples}],"timeDeltas":[${deltas}]}`;
}

/** @type {{ title: string, size: number, words: string[], content: (size: number) => string }[]} */
const cases = [
  { title: '`top --callers .` on a chain of N frames', size: 4000, words: ['top', '--callers', '.'], content: (size) => chain(size, `${upTo(size)}`, '') },
  { title: '`top` on a `.cpuprofile` of N samples', size: 15e6, words: ['top'], content: (size) => chain(2, `${'2,'.repeat(size - 1)}1`, `${'1,'.repeat(size - 1)}1`) },
  {
    title: 'The SVG of N stacks of 1,000 frames',
    size: 1000,
    words: ['export', '--format', 'svg', '-o', 'output'],
    content: (size) => upTo(size).map((i) => `main;start${i};${'f;'.repeat(997)}leaf 1\n`).join(''),
  },
];

printMachine();
console.log('\n| | N | Input, MB | CPU seconds | Peak MB | Output, MB |\n|---|---|---|---|---|---|');
for (const { title, size, words, content } of cases) {
  for (const count of [size, 2 * size]) {
    fs.writeFileSync(path.join(scratch, 'input'), content(count));
    const { cpu, stdout } = timed(withPeak([jitscope, ...words, 'input']), scratch);
    const [input, output] = ['input', 'output'].map((name) => fs.statSync(path.join(scratch, name), { throwIfNoEntry: false }));
    const cells = [title, count, (Number(input?.size) / 1e6).toFixed(1), cpu.toFixed(2), megabytes(stdout).toFixed(0), output ? (output.size / 1e6).toFixed(1) : ''];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
