// Measures how long `record --pid` takes to start sampling, and the longest pause that a busy program sees.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { readCommandLine } from './command_line.mjs';
import { scratchFolder, summarize } from './measure.mjs';
import { jitscope, native, workload } from './product.mjs';

const WINDOW_MS = 300;
const scratch = scratchFolder();

/** @type {(compiler: string[], name: string) => string} */
function compiled(compiler, name) {
  execFileSync(compiler[0], compiler.slice(1), { cwd: scratch });
  return path.join(scratch, name);
}

// Each program holds a heap of that many MB and spins. For each line of input, it prints its longest pause in ms.
/** @type {Record<string, (megabytes: number) => string[]>} */
const programs = {
  native: () => [native('pauses')],
  node: (megabytes) => [node, workload('pauses.cjs'), `${megabytes}`],
  mono: (megabytes) => ['mono', compiled(['mcs', '-optimize', '-out:pauses.exe', workload('pauses.cs')], 'pauses.exe'), `${megabytes}`],
};
const { counts: { rounds }, paths: { node }, suites } = readCommandLine('bench-attach', { counts: { rounds: 11 }, paths: { node: process.execPath }, suites: Object.keys(programs) });

/**
 * Attaches once to a new process.
 * @param {string[]} command
 * @returns {Promise<number[]>} In ms, as the columns below.
 */
async function measure(command) {
  const program = spawn(command[0], command.slice(1), { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = readline.createInterface({ input: program.stdout })[Symbol.asyncIterator]();
  const longestPause = async () => {
    program.stdin.write('\n');
    return Number((await lines.next()).value);
  };
  await longestPause();
  await setTimeout(WINDOW_MS);
  await longestPause();
  await setTimeout(WINDOW_MS);
  const alone = await longestPause();

  const start = performance.now();
  const recorder = spawn(jitscope, ['record', '--pid', `${program.pid}`], { cwd: scratch, stdio: 'ignore' });
  const closed = once(recorder, 'close');
  while (!fs.readFileSync(`/proc/${program.pid}/timers`, 'utf8').includes('signal: 23/')) {
    if (recorder.exitCode !== null) throw new Error(`cannot attach to ${command.join(' ')}`);
    await setTimeout(1);
  }
  const untilSampled = performance.now() - start;
  await setTimeout(WINDOW_MS);
  const attaching = await longestPause();
  recorder.kill('SIGINT');
  await closed;
  await setTimeout(WINDOW_MS);
  const detaching = await longestPause();
  program.kill('SIGKILL');
  await once(program, 'close');
  return [untilSampled, alone, attaching, detaching];
}

console.log(`${os.cpus()[0].model}, ${os.cpus().length} cores, Linux ${os.release()}`);
console.log(`\n${rounds} rounds, in ms: median (95% confidence interval)\n\n| | until sampling | longest pause alone | at attach | at detach |\n|---|---|---|---|---|`);
for (const name of suites) {
  for (const megabytes of name === 'native' ? [0] : [100, 500]) {
    const command = programs[name](megabytes);
    /** @type {number[][]} */
    const runs = [];
    while (runs.length < rounds) runs.push(await measure(command));
    const cells = runs[0].map((_, column) => summarize(runs.map((run) => run[column]), 1));
    console.log(`| ${name}${megabytes > 0 ? `, ${megabytes} MB` : ''} | ${cells.join(' | ')} |`);
  }
}
