// The real programs of the transparency suite. A case has:
//
//   needed      whether its tools are installed
//   runtime     what `jitscope info` must find in its recording
//   folders     what to copy into the project, by where it goes
//   command     a function of the project's folder
//   expected    the status, output and files that show that the unrecorded run did its job
//   stripped    a library that is shipped without symbols, so that its file is all the name that its code can have
//   output      rules for stdout and stderr
//   contents    [pattern of a file's name, rule...]
//   everywhere  a function of the finished project that gives rules for all files' names and contents
//
// A rule is [pattern, replacement] or a function of the text. It may hide only what differs between two unrecorded runs.
import fs from 'node:fs';
import path from 'node:path';
import util from 'node:util';
import v8 from 'node:v8';
import { cscWorkload, ddcWorkload, javacWorkload, mcsWorkload } from '../../bench/workloads.mjs';
import { bun, denos } from '../deno_and_bun/releases.mjs';
import { dotnetOf } from '../e2e/dotnet.mjs';
import { dart, disassembled, fileWith, gjs, java, onPath, root } from '../e2e/harness.mjs';
import { node24 } from './outcome.mjs';
import { installed, modules } from './tools.mjs';

const fixture = (name) => path.join(import.meta.dirname, 'projects', name);
const withRoutes = (name) => ({ '.': fixture(name), routes: fixture('routes') });
const onNode = (tool) => ({ runtime: 'node', needed: node24 && installed(`.bin/${tool}`) });
const mono = onPath('mono');

/** A rule that sorts the matches of `pattern` among their places, for what is written in parallel. */
const sorted = (pattern) => (text) => {
  const parts = text.match(pattern)?.sort();
  return text.replace(pattern, () => parts.shift());
};

const inKeyOrder = (value) => util.inspect(value, { sorted: true, depth: null, maxArrayLength: null, maxStringLength: null });
const sortedJson = (text) => inKeyOrder(JSON.parse(text));
const bytesOf = (text) => Buffer.from(text, 'latin1');

const TSC_ARGUMENTS = ['--outDir', 'out', '--target', 'es2022', '--lib', 'es2022', '--typeRoots', 'src', '--module', 'esnext', '--moduleResolution', 'bundler', '--allowJs', '--declaration', 'src/survey.ts'];

/** The TypeScript compiler checks and compiles the sources of the tsx case. `start` is the command of a runtime. */
const tscOn = (start) => ({
  folders: { ...withRoutes('tsx'), 'node_modules/typescript': path.join(root, 'node_modules/typescript') },
  command: () => ['env', 'DENO_NO_UPDATE_CHECK=1', 'DO_NOT_TRACK=1', ...start, 'node_modules/typescript/lib/tsc.js', ...TSC_ARGUMENTS],
  expected: { status: 0, files: ['out/src/survey.js', 'out/routes/route.d.mts'] },
});

export const cases = [
  {
    // The project lifts Jest's time limits. A worker would otherwise have 500 ms to exit, and its heap snapshot takes longer.
    name: 'Jest',
    ...onNode('jest'),
    folders: { '.': fixture('jest') },
    command: () => ['jest'],
    expected: {
      status: 1,
      stdout: /ledger\.js \|\s+93\.33 /,
      stderr: /Coverage for branches .* does not meet[^]*Tests: +1 failed, 5 passed/,
      files: ['coverage/lcov.info', 'test/__snapshots__/ledger.test.js.snap'],
    },
    // Jest prints an empty line before its summary if the file that happens to end last has passed.
    output: [[/^((?:PASS|FAIL) \S+) \([\d.]+ s\)$/gm, '$1'], [/^Time: .*/m, 'Time:'], ['\n\nSnapshot Summary', '\nSnapshot Summary'], sorted(/^(PASS|FAIL) .*\n(( .*)?\n)*/gm)],
    contents: [
      [/\/haste-map-/, (text) => inKeyOrder(v8.deserialize(bytesOf(text)))],
      [/\/perf-cache-/, [/,\d+\]/g, ']'], sortedJson],
    ],
  },
  {
    name: 'Vitest',
    isLong: true,
    ...onNode('vitest'),
    folders: withRoutes('vitest'),
    command: () => ['vitest', 'run'],
    expected: { status: 0, stdout: /Tests {2}4 passed[^]*fare\.ts +\|\s+88\.88 /, files: ['coverage/lcov.info', 'test/__snapshots__/route.test.ts.snap'] },
    output: [[/(tests\)) \d+ms$/gm, '$1'], [/^( +(?:Start at|Duration)) .*/gm, '$1'], sorted(/^ ✓ .*/gm)],
    contents: [
      [/\/_manifest-/, sortedJson],
      [/\/results\.json$/, [/("duration"|"lastRun"):[\d.]+/g, '$1:0'], sortedJson],
      [/\/\.vitest-secret-token$/, [/[\da-f]/g, '0']],
    ],
  },
  {
    name: 'node --test',
    runtime: 'node',
    needed: node24,
    folders: withRoutes('node-test'),
    command: () => [
      ...['node', '--test', '--experimental-test-coverage', '--test-coverage-lines=75'],
      ...['--test-reporter=spec', '--test-reporter-destination=stdout', '--test-reporter=lcov', '--test-reporter-destination=lcov.info'],
    ],
    expected: { status: 0, stdout: /pass 3\n[^]*route\.mjs \|\s+84\.38 /, files: ['lcov.info'] },
    output: [[/ \([\d.]+ms\)$/gm, ''], [/duration_ms [\d.]+/, 'duration_ms']],
    contents: [[/\/lcov\.info$/, sorted(/^SF:[^]*?^end_of_record$/gm)]],
  },
  {
    name: 'tsx',
    ...onNode('tsx'),
    folders: withRoutes('tsx'),
    command: () => ['tsx', 'src/main.ts', '7'],
    expected: { status: 3, stdout: /^2\/4: 29 minutes/, stderr: /Survey\.best .*survey\.ts:19:37/, files: ['depots.json'] },
    // Its cache's names start with the time, in steps of about a day.
    everywhere: () => [[/(tsx-cache-\d+\/)\d+/, '$1']],
  },
  {
    name: 'ESLint',
    ...onNode('eslint'),
    folders: { ...withRoutes('eslint'), vendor: path.join(modules, 'webpack/lib/serialization') },
    command: () => ['eslint', '--fix'],
    expected: { status: 1, stdout: /no-param-reassign[^]*✖ \d+ problems/ },
  },
  {
    name: 'webpack',
    isLong: true,
    ...onNode('webpack'),
    folders: withRoutes('webpack'),
    command: () => ['webpack'],
    expected: { status: 0, stdout: /\[minimized\][^]*compiled successfully/, files: ['dist/main.js', 'dist/main.js.map'] },
    output: [[/ in \d+ ms$/m, '']],
  },
  {
    name: 'next build',
    isLong: true,
    ...onNode('next'),
    folders: withRoutes('next'),
    command: () => ['next', 'build'],
    stripped: /next-swc/,
    expected: { status: 0, stdout: /prerendered as static content/, files: ['.next/server/app/index.html'] },
    output: [[/ (in|took) [\d.]+(ms|s|min)\b/g, '']],
    // Each build draws an id and four keys, and writes them into many files.
    everywhere(project) {
      const read = (name) => (fs.existsSync(path.join(project, '.next', name)) ? fs.readFileSync(path.join(project, '.next', name), 'utf8') : '');
      const keys = `${read('cache/.previewinfo')}${read('cache/.rscinfo')}`.match(/[\w+/=]{32,}/g) ?? [];
      return [read('BUILD_ID'), ...keys].filter(Boolean).map((value) => (text) => text.replaceAll(value, 'RANDOM'));
    },
    contents: [
      [/\/\.(preview|rsc)info$/, [/(expireAt|expire_at)":\d+/, '$1"']],
      // The build's own timings.
      [/\/\.next\/trace(-build)?$/, () => ''],
    ],
  },
  {
    name: 'npm run',
    ...onNode('cross-env'),
    folders: withRoutes('npm-run'),
    command: () => ['npm', 'run', 'build'],
    expected: { status: 0, stdout: /^north \d[^]*^south \d/m, files: ['north.txt', 'south.txt'] },
    everywhere: () => [[/(_logs\/)[\dT_-]+Z/g, '$1']],
  },
  {
    name: 'tsc on Deno',
    runtime: 'deno',
    needed: denos[0].path,
    ...tscOn([denos[0].path, 'run', '--allow-all']),
    // SQLite salts the logs of Deno's caches at random.
    contents: [[/\/deno\/\w+-(shm|wal)$/, () => '']],
  },
  { name: 'tsc on Bun', isLong: true, runtime: 'bun', needed: bun.path, ...tscOn([bun.path]) },
  {
    name: 'csc',
    isLong: true,
    runtime: 'dotnet',
    needed: dotnetOf(10),
    command: (project) => cscWorkload(dotnetOf(10), project, 10).command,
    expected: { status: 0, files: ['stores.dll'] },
  },
  {
    name: 'mcs',
    isLong: true,
    runtime: 'mono',
    needed: mono && onPath('mcs') && onPath('monodis'),
    command: (project) => mcsWorkload(mono, project, 100).command,
    expected: { status: 0, files: ['stores.dll'] },
    contents: [[/\.dll$/, (text) => disassembled(fileWith(bytesOf(text), 'stores.dll'))]],
  },
  {
    name: 'javac',
    runtime: 'java',
    needed: java,
    command: (project) => javacWorkload(java, project, 5).command,
    expected: { status: 0, files: ['Store4.class'] },
  },
  {
    name: 'gjs',
    runtime: 'spidermonkey',
    needed: gjs,
    folders: withRoutes('gjs'),
    command: () => [gjs, '-m', 'depots.mjs'],
    expected: { status: 0, stdout: /^13\/13: 80 minutes [\da-f]{64}\n$/, files: ['depots.txt'] },
  },
  {
    name: 'dartdevc',
    isLong: true,
    runtime: 'dart',
    needed: dart,
    folders: { '.': fixture('dart') },
    // The benchmark's compiler and flags, on a program that is much smaller than the SDK.
    command: (project) => [...ddcWorkload(dart, project).command.slice(0, -1), 'depots.dart'],
    expected: { status: 0, files: ['sdk.js', 'sdk.js.map'] },
  },
  {
    // Calls cannot be traced in a snapshot such as dartdevc, so this one runs from its source.
    name: 'dart run',
    runtime: 'dart',
    needed: dart,
    folders: { '.': fixture('dart') },
    command: () => [dart, '--suppress-analytics', 'run', 'depots.dart'],
    expected: { status: 0, stdout: /^999: \d+ minutes$/m },
  },
];
