// Runs a case from a clean start, and compares all that two runs leave behind.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Recording, binary, run, scratch, tool } from '../e2e/harness.mjs';
import { modules } from './tools.mjs';

export const node24 = tool('node24', 'node');

// Tools write their paths into their output, so every run is in the same folder.
const stage = scratch();
const [project, home, temporary] = ['project', 'home', 'tmp'].map((name) => path.join(stage, name));
const timesFile = path.join(scratch(), 'times');
const TIMEOUT_MS = 600_000;
const MOST_SHOWN = 12;

// Nothing is inherited, since tools change their ways for CI, for a terminal and for the user's settings.
const environment = {
  ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
  PATH: [node24 && path.dirname(node24), path.join(stage, 'node_modules/.bin'), process.env.PATH].filter(Boolean).join(':'),
  HOME: home,
  TMPDIR: temporary,
  LANG: 'C.UTF-8',
  NO_COLOR: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  npm_config_offline: 'true',
  npm_config_update_notifier: 'false',
};

// The kernel tells the shell what its children have used, whatever jitscope believes.
const timed = (command) => ['bash', '-c', '"$@"; status=$?; times >"$0"; exit $status', timesFile, ...command];

function childrenCpuNs() {
  const [, children] = fs.readFileSync(timesFile, 'utf8').split('\n');
  const [user, system] = [...children.matchAll(/(\d+)m([\d.]+)s/g)].map(([, minutes, seconds]) => 60 * minutes + Number(seconds));
  return (user + system) * 1e9;
}

function resetStage({ folders = {} }) {
  fs.rmSync(stage, { recursive: true });
  for (const folder of [project, home, temporary]) fs.mkdirSync(folder, { recursive: true });
  // Above the project, so that a tool's cache in the project's own node_modules is new each time.
  fs.symlinkSync(modules, path.join(stage, 'node_modules'));
  for (const [to, from] of Object.entries(folders)) fs.cpSync(from, path.join(project, to), { recursive: true, preserveTimestamps: true });
}

const replaced = (text, rules = []) => rules.reduce((result, rule) => (Array.isArray(rule) ? result.replace(...rule) : rule(result)), text);

// No two processes write the same bytes into Node's compile cache, so only its names are compared.
const BYTECODE = [/^tmp\/node-compile-cache\//, () => ''];

/** Each file below the stage, as a map from its name to its content. Latin-1 keeps every byte. */
function filesOf(testCase) {
  const everywhere = testCase.everywhere?.(project) ?? [];
  const files = new Map();
  for (const folder of [project, home, temporary]) {
    for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true })) {
      const file = path.join(entry.parentPath, entry.name);
      const name = replaced(path.relative(stage, file), everywhere);
      if (entry.isDirectory()) continue;
      const content = entry.isFile() ? fs.readFileSync(file, 'latin1') : entry.isSymbolicLink() ? `link to ${fs.readlinkSync(file)}` : 'a socket or a pipe';
      const rules = [BYTECODE, ...(testCase.contents ?? [])].filter(([pattern]) => pattern.test(name)).flatMap(([, ...each]) => each);
      assert.ok(!files.has(name), `two files count as ${name}`);
      files.set(name, replaced(content, [...everywhere, ...rules]));
    }
  }
  return files;
}

/** Runs a case, under `jitscope record` if there are `flags`. */
export function outcomeOf(testCase, flags) {
  resetStage(testCase);
  fs.rmSync(timesFile, { force: true });
  const recording = flags && new Recording();
  const recorder = flags ? [binary, 'record', '-o', recording.file, ...flags, '--'] : [];
  const { status, stdout, stderr } = run([...recorder, ...timed(testCase.command(project))], { cwd: project, env: environment, timeout: TIMEOUT_MS });
  assert.ok(fs.existsSync(timesFile), `the command did not run to its end:\n${stderr}`);
  const notice = /^jitscope: .*\n/gm;
  return {
    status,
    stdout: replaced(stdout, testCase.output),
    stderr: replaced(stderr.replace(notice, ''), testCase.output),
    files: filesOf(testCase),
    notices: (stderr.match(notice) ?? []).join(''),
    cpuNs: childrenCpuNs(),
    recording,
  };
}

/** Where two texts part, with a little of each. Whole texts can be megabytes. */
function firstDifference(actual, expected) {
  let at = 0;
  while (actual[at] === expected[at]) at++;
  const around = (text) => JSON.stringify(text.slice(Math.max(at - 120, 0), at + 240));
  return `line ${actual.slice(0, at).split('\n').length}\n    is       ${around(actual)}\n    expected ${around(expected)}`;
}

export function assertSameOutcome(actual, expected) {
  const differences = [];
  const compare = (what, text, expectedText) => {
    if (text === expectedText) return;
    differences.push(`${what} ${text === undefined ? 'is missing' : expectedText === undefined ? 'is extra' : `differs at ${firstDifference(text, expectedText)}`}`);
  };
  if (actual.status !== expected.status) differences.push(`the exit status is ${actual.status}, not ${expected.status}`);
  compare('stdout', actual.stdout, expected.stdout);
  compare('stderr', actual.stderr, expected.stderr);
  for (const name of new Set([...expected.files.keys(), ...actual.files.keys()])) compare(name, actual.files.get(name), expected.files.get(name));
  const more = differences.length > MOST_SHOWN ? [`and ${differences.length - MOST_SHOWN} more`] : [];
  if (differences.length > 0) assert.fail([...differences.slice(0, MOST_SHOWN), ...more, actual.notices].join('\n'));
}
