// Where the programs under measurement are.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const jitscope = path.join(root, 'build/bin/jitscope');

/** @param {string} name Of something that bench/native builds. */
export const native = (name) => path.join(root, 'build/bench/native', name);

/** @param {string} name */
export const workload = (name) => path.join(root, 'bench/workloads', name);

/** @type {(command: string[], ...flags: string[]) => string[]} */
export const recorded = (command, ...flags) => [jitscope, 'record', ...flags, '--', ...command];

/** @type {(command: string[]) => string[]} With our timer and signal, and a handler that does nothing. */
export const withTimerAlone = (command) => ['env', `LD_PRELOAD=${native('libempty_sampler.so')}`, ...command];

/** @type {(file: string) => number} */
export const samplesIn = (file) => JSON.parse(execFileSync(jitscope, ['top', file, '--json', '--limit', '0'], { encoding: 'utf8', stdio: 'pipe' })).samples;
