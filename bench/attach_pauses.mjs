// Measures how long an attach pauses Node, and how soon sampling starts.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { readCommandLine } from './command_line.mjs';
import { printMachine, scratchFolder, summarize } from './measure.mjs';
import { jitscope, workload } from './product.mjs';

const { counts: { rounds }, paths: { node }, suites } = readCommandLine('bench-attach-pauses', { counts: { rounds: 5 }, paths: { node: process.execPath }, suites: ['100', '1000', 'tsc'] });
const output = path.join(scratchFolder(), 'attached.jitscope');

/**
 * Attaches once to a new process.
 * @param {string} suite
 */
async function measure(suite) {
  const target = spawn(node, ['--expose-gc', '--max-old-space-size=4000', workload('heap_pauses.cjs'), suite], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const lines = readline.createInterface({ input: target.stdout });
    const heap = Number((await once(lines, 'line'))[0].split(' ')[1]);
    await sleep(500);
    const pauses = [0];
    lines.on('line', (line) => pauses.push(Number(line.split(' ')[1])));
    const start = performance.now();
    const recorder = spawn(jitscope, ['record', '--pid', `${target.pid}`, '--duration', '2', '-o', output], { stdio: 'ignore' });
    const closed = once(recorder, 'close');
    // The sampler's timers send SIGURG.
    while (recorder.exitCode === null && !fs.readFileSync(`/proc/${target.pid}/timers`, 'utf8').includes('signal: 23/')) await sleep(2);
    const delay = performance.now() - start;
    if ((await closed)[0] !== 0) throw new Error('the attach failed');
    return [heap, delay, Math.max(...pauses), pauses.reduce((sum, pause) => sum + pause)];
  } finally {
    target.kill();
  }
}

printMachine();
console.log(`\n${execFileSync(node, ['--version'], { encoding: 'utf8' })}`);
console.log('| Program | Heap, MB | ms until sampling starts | Longest pause, ms | All pauses, ms |\n|---|---|---|---|---|');
for (const suite of suites) {
  /** @type {number[][]} */
  const runs = [];
  for (let round = 0; round < rounds; ++round) runs.push(await measure(suite));
  console.log(`| ${suite} | ${runs[0].map((_, column) => summarize(runs.map((run) => run[column]), 0)).join(' | ')} |`);
}
