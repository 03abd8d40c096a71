// Runs jitscope as a user would, and finds the runtimes and checkers that scripts/test installed.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const build = process.env.JITSCOPE_BUILD ?? path.join(root, 'build');
export const binary = path.join(build, 'bin/jitscope');
export const program = (name) => path.join(root, 'tests/programs', name);
export const host = (name) => path.join(build, 'tests', name);

export const tools = process.env.JITSCOPE_TOOLS ?? path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'jitscope');
const TIMEOUT_MS = 180_000;

/** The path of a program from conda-forge, or undefined. */
export function tool(environment, name) {
  const file = path.join(tools, 'conda', environment, 'bin', name);
  return fs.existsSync(file) ? file : undefined;
}

export const onPath = (name) => spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim() || undefined;

/** A test that skips visibly without `needed`, except in CI, where it fails. */
export function testWith(needed, what, name, body) {
  const missing = `${what} is missing; scripts/test installs what it can, some of it only where micromamba exists`;
  if (needed) return test(name, body);
  return test(name, { skip: process.env.CI ? false : missing }, () => assert.fail(missing));
}

/** Whether this is scripts/test-all, which adds the other versions of each runtime and the long cases. */
export const testsAll = process.env.JITSCOPE_TEST_ALL === '1';

/** Like testWith, for a case that only scripts/test-all runs. */
export const fullTestWith = testsAll ? testWith : () => {};

// conda-forge links Node to a shared libnode. The machine's own is usually a static build.
export const nodes = (testsAll ? [20, 22, 24, 26] : [24]).map((major) => ({ major, label: `Node ${major}`, path: tool(`node${major}`, 'node') }));
const ownMajor = onPath('node') && parseInt(spawnSync('node', ['-p', 'process.versions.node']).stdout);
if ([20, 22, 24, 26].includes(ownMajor) && (testsAll || !nodes[0].path)) nodes.push({ major: ownMajor, label: `this machine's Node ${ownMajor}`, path: onPath('node') });

export function testEachNode(name, body) {
  for (const node of nodes) testWith(node.path, node.label, `${name}, on ${node.label}`, () => body(node.path, node.major));
}

export const node = process.execPath;
export const gjs = onPath('gjs');
export const dart = tool('dart', 'dart');
export const darts = [{ label: 'Dart', path: dart }, ...(testsAll ? [{ label: 'Dart 3.11', path: tool('dart3.11', 'dart') }] : [])];

export function testEachDart(name, body) {
  for (const each of darts) testWith(each.path, each.label, `${name}, on ${each.label}`, (context) => body(each.path, context));
}

export const monos = [{ label: "this machine's Mono", path: onPath('mono') }, ...(testsAll ? [{ label: 'Mono 6.12', path: tool('mono', 'mono') }] : [])];

export function testEachMono(name, body) {
  for (const mono of monos) testWith(mono.path && onPath('mcs'), mono.label, `${name}, on ${mono.label}`, () => body(mono.path));
}

const debianJava = '/usr/lib/jvm/java-17-openjdk-amd64/bin/java';
export const java = fs.existsSync(debianJava) ? debianJava : onPath('java');
export const javas = [{ label: "this machine's Java", path: java }, ...(testsAll ? [21, 25] : []).map((major) => ({ major, label: `Java ${major}`, path: tool(`java${major}`, 'java') }))];

export function testEachJava(name, body) {
  for (const each of javas) testWith(each.path, each.label, `${name}, on ${each.label}`, (context) => body(each.path, context));
}

const scratchRoot = fs.mkdtempSync(path.join(os.tmpdir(), 'jitscope test '));
process.on('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }));
fs.chmodSync(scratchRoot, 0o755);

/** A new folder, with a space in its path. */
export const scratch = () => fs.realpathSync(fs.mkdtempSync(path.join(scratchRoot, 'case ')));

export function fileWith(content, name = 'input') {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, content);
  return file;
}

// The test runner marks its children, and would mark theirs.
const environment = { ...process.env, NODE_TEST_CONTEXT: undefined };

/** For each program of another architecture: the words that start its `emulator`, and the `recorder` that suits it. */
export const foreignPrograms = new Map();
const emulated = (command) => [...(foreignPrograms.get(command[0])?.emulator ?? []), ...command];
const recorderOf = (command, jitscope) => foreignPrograms.get(command[0])?.recorder ?? [jitscope, 'record'];

export function run(command, options = {}) {
  const env = { ...environment, ...options.env };
  const [file, ...args] = emulated(command);
  const result = spawnSync(file, args, { encoding: 'utf8', maxBuffer: 1 << 30, timeout: TIMEOUT_MS, killSignal: 'SIGKILL', ...options, env });
  assert.ifError(result.error);
  return result;
}

export function succeed(command, options) {
  const result = run(command, options);
  assert.equal(result.status, 0, `${command.join(' ')}\n${result.stderr}`);
  return result;
}

/** Compiles tests/programs/mono/NAME.cs, with an mdb, into a new folder. */
export function assembly(name, compiler = ['mcs', '-debug']) {
  const file = path.join(scratch(), `${name}.exe`);
  succeed([...compiler, '-optimize', `-out:${file}`, program(`mono/${name}.cs`), program('mono/Burn.cs')]);
  return file;
}

let javaClasses;

/** The arguments with which `java` runs a class of tests/programs/java/. */
export function javaClass(name) {
  if (!javaClasses) {
    const sources = fs.readdirSync(program('java')).map((file) => program(`java/${file}`));
    succeed([`${java}c`, '-J-XX:TieredStopAtLevel=1', '--release', '11', '-d', (javaClasses = scratch()), ...sources]);
  }
  return ['-cp', javaClasses, name];
}

/** An assembly as text, without the new id and the time of day that mcs gives each build. */
export const disassembled = (file) => succeed(['monodis', file]).stdout.replace(/GUID = \{.*\}/, '');

/** Runs `dart compile KIND` on tests/programs/dart/NAME.dart. A JIT snapshot is trained with the argument 1. */
export function compileDart(kind, name, sdk = dart) {
  const file = path.join(scratch(), `${name}.${kind === 'kernel' ? 'dill' : kind}`);
  succeed([sdk, 'compile', kind, '-o', file, program(`dart/${name}.dart`), ...(kind === 'jit-snapshot' ? ['1'] : [])]);
  return file;
}

/** Its folder has a space in its name, which LD_PRELOAD cannot hold. */
export function copyOfBuild() {
  const folder = scratch();
  succeed(['cp', '-a', path.join(build, 'bin'), path.join(build, 'lib'), folder]);
  return { jitscope: path.join(folder, 'bin/jitscope'), agents: path.join(folder, 'lib/jitscope') };
}

export class Recording {
  constructor(file = path.join(scratch(), 'test.jitscope')) {
    this.file = file;
  }

  text(command, ...flags) {
    return succeed([binary, command, this.file, ...flags]).stdout;
  }

  json(command, ...flags) {
    return JSON.parse(this.text(command, '--json', ...flags));
  }

  /** `top --json`, with row(name), which fails the test if there is none. */
  top(...flags) {
    const top = this.json('top', ...flags);
    const names = () => top.rows.slice(0, 15).map((row) => row.name).join(', ');
    top.row = (name) => top.rows.find((row) => row.name === name) ?? assert.fail(`no ${name} in: ${names()}`);
    top.sum = (key, matches) => top.rows.filter(matches).reduce((sum, row) => sum + row[key], 0);
    return top;
  }

  /** Each stack as {names, ns}. */
  stacks(...flags) {
    return this.text('export', '--format', 'collapsed', '-o', '-', ...flags).split('\n').slice(0, -1).map((line) => {
      const space = line.lastIndexOf(' ');
      return { names: line.slice(0, space).split(';'), ns: Number(line.slice(space)) };
    });
  }
}

/** Records `command`, which must end with `status`. The result has its stdout and stderr too. */
export function record(command, { flags = [], status = 0, prefix = [], recording = new Recording(), jitscope = binary, ...options } = {}) {
  const result = run([...prefix, ...recorderOf(command, jitscope), '-o', recording.file, ...flags, '--', ...emulated(command)], options);
  assert.equal(result.status, status, result.stderr);
  return Object.assign(recording, { stdout: result.stdout, stderr: result.stderr });
}

/** Records server.cjs, or a command that also prints its pid first, in a process group of its own, and ends that group with the test. */
export async function recordServer(context, { flags = [], args = [], command = [node, program('server.cjs'), ...args], recording = new Recording() } = {}) {
  const [file, ...first] = recorderOf(command, binary);
  const recorder = spawn(file, [...first, '-o', recording.file, ...flags, '--', ...emulated(command)], { detached: true, env: environment });
  const closed = once(recorder, 'close');
  let running = true;
  closed.then(() => (running = false));
  context.signal.addEventListener('abort', () => running && process.kill(-recorder.pid, 'SIGKILL'));
  recorder.stderr.resume();
  const lines = readline.createInterface({ input: recorder.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => (await lines.next()).value;
  return Object.assign(recording, {
    recorder,
    pid: Number(await nextLine()),
    nextLine,
    async work(name, ms) {
      recorder.stdin.write(`${name} ${ms}\n`);
      assert.equal(await nextLine(), 'done');
    },
    exitStatus: async () => (await closed)[0],
    async finish() {
      recorder.stdin.end();
      return (await closed)[0];
    },
  });
}

export async function eventually(condition) {
  for (const deadline = Date.now() + TIMEOUT_MS; !condition(); await new Promise((resolve) => setTimeout(resolve, 20))) {
    assert.ok(Date.now() < deadline, `never true: ${condition}`);
  }
}

export function assertNear(actual, expected, tolerance, what = 'value') {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not within ${tolerance} of ${expected}`);
}

export function assertAtLeast(actual, least, what = 'value') {
  assert.ok(actual >= least, `${what} is ${actual}, below ${least}`);
}

export const totalOf = (stacks) => stacks.reduce((sum, stack) => sum + stack.ns, 0);
export const shareOf = (stacks, matches) => totalOf(stacks.filter(({ names }) => matches(names))) / totalOf(stacks);

/** The time before a process had an agent and after it called exit, and in Node before it began to load the script. */
export function startUpOf(recording) {
  const isStartUp = (names) => ['[process start-up]', '[process exit]', '[jitscope]'].includes(names[0]) || (names.includes('node::Start') && !names.some((name) => name.includes('executeUserEntryPoint')));
  return totalOf(recording.stacks().filter(({ names }) => isStartUp(names)));
}

/** Checks the own time of the three functions of a program that splits its time 60/30/10. */
export function assertSplit(recording, names = ['sixty', 'thirty', 'ten'], leastShare = 0.9) {
  const top = recording.top();
  const whole = top.sum('self', (row) => names.includes(row.name));
  assertAtLeast(whole / (top.total - startUpOf(recording)), leastShare, 'the share of the three functions');
  names.forEach((name, i) => assertNear((100 * top.sum('self', (row) => row.name === name)) / whole, [60, 30, 10][i], 3, name));
}

/** Checks that the last of `chain` has samples, and that in nearly all the others stand above it in that order. */
export function assertCalls(stacks, ...chain) {
  const inner = stacks.filter(({ names }) => names.includes(chain.at(-1)));
  const hasChain = (names) => chain.reduce((from, name) => (from < 0 ? -1 : names.indexOf(name, from)), 0) >= 0;
  assertAtLeast(shareOf(inner, hasChain), 0.9, `the share of ${chain.join(' > ')}`);
}

/** The number of the first line of `file` that contains `text`. */
export function lineOf(file, text) {
  const index = fs.readFileSync(file, 'utf8').split('\n').findIndex((line) => line.includes(text));
  assert.notEqual(index, -1);
  return index + 1;
}
