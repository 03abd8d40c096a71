// Recordings with random modes, of programs that end at a random moment. They look for races that block or crash a program.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { binary, run, scratch } from '../e2e/harness.mjs';
import { runtimes, variantsOf } from '../e2e/runtimes/index.mjs';

const BLOCKED_AFTER_MS = 60_000;

export const runtimeNames = Object.keys(runtimes).filter((name) => runtimes[name].some(({ suddenEnd }) => suddenEnd));

function randomFrom(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) % limit;
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

function flagsFor({ tracesHeap }, { below, pick }) {
  const moment = () => `${1 + below(200)}ms`;
  const isExact = tracesHeap && below(3) === 0;
  return [
    ...pick([[], ['--hz', '10000'], ['--wall'], ['--sampler', 'timer']]),
    ...pick([[], ['--async']]),
    ...pick([[], ['--calls'], ['--calls', '--calls-timeline']]),
    ...pick([[], ['--heap'], [`--heap=${1 + below(20)}ms`]]),
    ...(isExact ? [pick(['--exact-lifetimes', '--exact-lifetimes=50'])] : pick([[], ['--allocs'], ['--allocs=1k']])),
    ...(isExact ? [] : pick([[], [], ['--delay', moment()], ['--rotate', '100ms']])),
    ...pick([[], [], ['--duration', moment()]]),
    ...pick([[], [], [], ['--buffer', '16']]),
    ...pick([[], [], ['--native-allocs'], ['--native-allocs=1k']]),
  ];
}

function stacksOf(group) {
  const output = (...command) => spawnSync(command[0], command.slice(1), { encoding: 'utf8' }).stdout ?? '';
  return output('pgrep', '-g', `${group}`).split('\n').filter(Boolean).map((pid) => output('gdb', '-batch', '-p', pid, '-ex', 'thread apply all backtrace 40')).join('\n');
}

// The shell tells how the program has ended, even if the recorder is gone.
const reporting = (command) => ['sh', '-c', 'echo started; "$@"; echo "status $?"', 'sh', ...command];

async function outcomeOf(command, cwd, killAfter) {
  const child = spawn(command[0], command.slice(1), { cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const outcome = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (outcome.stdout += text));
  child.stderr.on('data', (text) => (outcome.stderr += text));
  if (killAfter !== undefined) child.stdout.once('data', () => setTimeout(() => child.kill('SIGKILL'), killAfter));
  const timer = setTimeout(() => {
    outcome.stacks = stacksOf(child.pid);
    process.kill(-child.pid, 'SIGKILL');
  }, BLOCKED_AFTER_MS);
  const [status, signal] = await once(child, 'close');
  clearTimeout(timer);
  return { ...outcome, status, signal };
}

function faultOf(outcome, expected, folder) {
  if (outcome.stacks !== undefined) return `it was blocked\n${outcome.stacks}`;
  if (outcome.stdout !== expected.stdout) return `it printed\n${outcome.stdout}`;
  if (outcome.signal === 'SIGKILL') return undefined;
  // A short --duration can pass before the runtime has started.
  if (outcome.status === 125 && outcome.stderr.includes('--duration had passed')) return undefined;
  if (outcome.status !== 0) return `the recorder ended with ${outcome.status ?? outcome.signal}`;
  const files = fs.readdirSync(folder).filter((name) => name.endsWith('.jitscope'));
  if (files.length === 0) return 'it wrote no file';
  const failed = files.map((name) => run([binary, 'info', path.join(folder, name)])).find(({ status }) => status !== 0);
  return failed && `its file does not open: ${failed.stderr}`;
}

/** Returns a function that runs the case of a seed, and resolves to what went wrong, if anything did. */
export function casesFor(runtime) {
  const programs = runtimes[runtime].filter(({ needed }) => needed).flatMap((version) => variantsOf(version, 'suddenEnd')).map((each) => ({ ...each, command: each.command() }));
  if (programs.length === 0) throw new Error(`${runtime} is missing; scripts/test installs it`);
  const unrecorded = new Map();
  return async (seed) => {
    const random = randomFrom(seed);
    const program = random.pick(programs);
    const command = [...program.command, random.pick(['return', 'exit', 'throw'])];
    const recorded = [binary, 'record', ...flagsFor(program, random), '--', ...reporting([...command, `${random.below(300)}`])];
    const killAfter = random.below(6) === 0 ? random.below(300) : undefined;
    const folder = scratch();
    if (!unrecorded.has(`${command}`)) unrecorded.set(`${command}`, outcomeOf(reporting([...command, '0']), scratch()));
    const expected = await unrecorded.get(`${command}`);
    const outcome = await outcomeOf(recorded, folder, killAfter);
    const fault = faultOf(outcome, expected, folder);
    fs.rmSync(folder, { recursive: true });
    return fault && `${runtime}, seed ${seed}: ${recorded.join(' ')}${killAfter === undefined ? '' : `, with the recorder killed after ${killAfter} ms`}\n${fault}\n${outcome.stderr}`;
  };
}
