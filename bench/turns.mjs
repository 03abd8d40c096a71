// Runs commands side by side, but only one at any moment. A shared machine's speed drifts by a tenth within seconds,
// and turns that are much shorter than that give every command the same share of its fast and slow spells.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runFrom, timing } from './measure.mjs';

/** @typedef {import('./measure.mjs').Run} Run */

const TURN_MS = 100;

/**
 * Shells only wait. They are left running, since perf takes a child that stops for one that has ended.
 * @param {number} group
 * @returns {number[]}
 */
function membersOf(group) {
  return fs.readdirSync('/proc').map(Number).filter((pid) => {
    try {
      const [, name, itsGroup] = (pid > 0 && /\((.*)\) \S \d+ (\d+)/s.exec(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'))) || [];
      return Number(itsGroup) === group && name !== 'sh' && name !== 'bash';
    } catch {
      return false; // It has ended.
    }
  });
}

/** @type {(pids: number[], signal: NodeJS.Signals) => void} */
function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ESRCH') throw error;
    }
  }
}

/** @type {Set<number>} */
const liveGroups = new Set();
process.on('exit', () => signalAll([...liveGroups].map((group) => -group), 'SIGKILL'));
process.on('SIGINT', () => process.exit(130));

/**
 * Each step is one turn of the command. Its wall time is the sum of its turns.
 * @param {string[]} command
 * @param {string} cwd
 * @returns {AsyncGenerator<undefined, Run>}
 */
async function* turnsOf(command, cwd) {
  const { words, env } = timing(command);
  const child = spawn('bash', words, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const group = Number(child.pid);
  liveGroups.add(group);
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (output.stdout += text));
  child.stderr.on('data', (text) => (output.stderr += text));
  const ended = once(child, 'close');
  for (let wall = 0; ; ) {
    const start = performance.now();
    const hasEnded = await Promise.race([ended, sleep(TURN_MS)]);
    const members = hasEnded ? [] : membersOf(group);
    signalAll(members, 'SIGSTOP');
    wall += (performance.now() - start) / 1000;
    if (hasEnded) {
      liveGroups.delete(group);
      return { ...runFrom(command, { status: child.exitCode, ...output }), wall };
    }
    yield;
    signalAll(members, 'SIGCONT');
  }
}

/**
 * As `interleave`, with the variants of a round taking turns. Each runs in a folder of its name.
 * @param {Record<string, string[]>} variants
 * @param {number} rounds
 * @param {string} folder
 * @returns {Promise<Record<string, Run[]>>}
 */
export async function takeTurns(variants, rounds, folder) {
  const names = Object.keys(variants);
  /** @type {Record<string, Run[]>} */
  const runs = Object.fromEntries(names.map((name) => [name, []]));
  for (const name of names) fs.mkdirSync(path.join(folder, name), { recursive: true });
  for (let round = 0; round <= rounds; round++) {
    const order = names.map((_, i) => names[(i + round) % names.length]);
    const queue = order.map((name) => ({ name, turns: turnsOf(variants[name], path.join(folder, name)) }));
    for (let next; (next = queue.shift()); ) {
      const step = await next.turns.next();
      if (!step.done) queue.push(next);
      else if (round > 0) runs[next.name].push(step.value);
    }
  }
  return runs;
}
