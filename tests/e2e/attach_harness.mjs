// Starts programs without jitscope, attaches to them, and checks what is left of us afterwards.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { binary, build, eventually, host, Recording, scratch, succeed, testsAll, tools } from './harness.mjs';

const environment = { ...process.env, NODE_TEST_CONTEXT: undefined };

/** Starts `command`, waits for its first line, and kills it when the test ends. */
export async function startTarget(context, command, options = {}) {
  const child = spawn(command[0], command.slice(1), { stdio: ['pipe', 'pipe', 'inherit'], ...options, env: { ...environment, ...options.env } });
  const exited = once(child, 'exit');
  context.signal.addEventListener('abort', () => child.kill('SIGKILL'));
  child.stdin.on('error', () => {});
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => (await lines.next()).value;
  const firstLine = await nextLine();
  assert.notEqual(firstLine, undefined, `${command.join(' ')} did not start`);
  return {
    pid: child.pid,
    child,
    exited,
    firstLine,
    nextLine,
    /** Writes a line to the program, and returns its answer. */
    ask(line = '') {
      child.stdin.write(`${line}\n`);
      return nextLine();
    },
  };
}

/** Starts `jitscope record --pid`. `finished` gives its Recording, with its status and stderr. */
export function startRecorder(pid, flags = [], { prefix = [], recording = new Recording(), jitscope = binary } = {}) {
  const command = [...prefix, jitscope, 'record', '--pid', `${pid}`, '-o', recording.file, ...flags];
  const child = spawn(command[0], command.slice(1), { stdio: ['ignore', 'ignore', 'pipe'], env: environment });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const finished = once(child, 'close').then(([status]) => Object.assign(recording, { status, stderr }));
  return { child, finished };
}

/** Attaches until the recorder ends by itself, which must be with `status`. */
export async function attach(pid, flags, { status = 0, ...options } = {}) {
  const recording = await startRecorder(pid, flags, options).finished;
  assert.equal(recording.status, status, recording.stderr);
  return recording;
}

function orNothing(read) {
  try {
    return read();
  } catch {
    return ''; // A thread or a descriptor has gone since it was listed.
  }
}

export const procText = (pid, name) => orNothing(() => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8'));
export const descriptorsOf = (pid) => fs.readdirSync(`/proc/${pid}/fd`).map((fd) => `${fd} ${orNothing(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`))}`);
export const isSampled = (pid) => procText(pid, 'timers').includes('signal: 23/');

/** Our threads, timers, perf events and buffers in a process. */
export function leftoversIn(pid) {
  return [
    ...fs.readdirSync(`/proc/${pid}/task`).map((tid) => procText(pid, `task/${tid}/comm`).trim()).filter((name) => name.startsWith('jitscope')),
    ...(isSampled(pid) ? ['timer'] : []),
    ...descriptorsOf(pid).filter((name) => /perf_event|jitscope/.test(name.replace(tools, '')) && !name.endsWith('.dll')), // A JVM and .NET keep their own files open.
    ...procText(pid, 'maps').split('\n').filter((line) => /perf_event|memfd:jitscope /.test(line)),
  ];
}

export const detached = (pid) => eventually(() => leftoversIn(pid).length === 0);

/** The user and system time of a process, in seconds. */
export const cpuOf = (pid) => procText(pid, 'stat').split(') ')[1].split(' ').slice(11, 13).reduce((sum, ticks) => sum + ticks / 100, 0);

/** Records until the process has used that many more seconds of CPU time, and then sends Ctrl-C. */
export async function recordWork(pid, seconds, flags = [], options = {}) {
  const { child, finished } = startRecorder(pid, flags, options);
  await eventually(() => isSampled(pid) || child.exitCode !== null);
  const start = cpuOf(pid);
  await eventually(() => cpuOf(pid) >= start + seconds || child.exitCode !== null);
  child.kill('SIGINT');
  const recording = await finished;
  assert.equal(recording.status, 0, recording.stderr);
  await detached(pid);
  return recording;
}

export const cycleCount = testsAll ? 200 : 6;

/**
 * Attaches and detaches `count` times, ending in turn by --duration, Ctrl-C and the recorder's death. `flags` are lists
 * that take turns too. `check` runs after each detach, and must show that the program still works.
 */
export async function cycle(target, { flags = [[]], check, count = cycleCount }) {
  for (let turn = 0; turn < count; ++turn) {
    const signal = [undefined, 'SIGINT', 'SIGKILL'][turn % 3];
    const { child, finished } = startRecorder(target.pid, [...flags[Math.floor(turn / 3) % flags.length], ...(signal ? [] : ['--duration', '0.05'])]);
    if (signal) {
      await eventually(() => isSampled(target.pid) || child.exitCode !== null);
      child.kill(signal);
    }
    const { status, stderr } = await finished;
    assert.equal(status, signal === 'SIGKILL' ? null : 0, `cycle ${turn}: ${stderr}`);
    await detached(target.pid);
    await check(turn);
  }
}

/** Makes a root folder that holds only `file`, as /app/program, and the libraries that `model` and we need. */
export function containerWith(file, model = file) {
  const folder = scratch();
  const libraries = [model, path.join(build, 'lib/libjitscope.so')].flatMap((needing) => succeed(['ldd', needing]).stdout.match(/\/\S+/g));
  for (const [from, to] of [[file, '/app/program'], ...libraries.map((library) => [library, `/${library.includes('/ld-') ? 'lib64' : 'lib'}/${path.basename(library)}`])]) {
    fs.mkdirSync(path.dirname(folder + to), { recursive: true });
    fs.copyFileSync(from, folder + to);
    fs.chmodSync(folder + to, 0o755);
  }
  for (const name of ['proc', 'tmp']) fs.mkdirSync(path.join(folder, name));
  fs.chmodSync(folder, 0o755);
  return folder;
}

/** Starts /app/program in new namespaces, as nobody if we are root. The result's pid is as the host sees it. */
export async function startInContainer(context, folder, words) {
  const isRoot = process.getuid() === 0;
  const namespaces = ['--mount', '--pid', '--net', '--ipc', '--uts', ...(isRoot ? [] : ['--map-root-user'])];
  const outer = await startTarget(context, ['unshare', ...namespaces, '--kill-child', host('contain'), folder, isRoot ? '65534' : '0', '/app/program', ...words]);
  const isChild = (pid) => procText(pid, 'status').includes(`\nPPid:\t${outer.pid}\n`);
  return { ...outer, pid: Number(fs.readdirSync('/proc').find(isChild)) };
}
