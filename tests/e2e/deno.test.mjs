// What is particular to Deno. known_*.test.mjs have the rest.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertOnlyNative, bun, denos, editedCopy, oldDeno, quietly, quietVariables, recordUnharmed } from '../deno_and_bun/releases.mjs';
import { attach, startTarget } from './attach_harness.mjs';
import { assertAtLeast, assertNear, binary, fileWith, fullTestWith, lineOf, program, record, recordServer, root, scratch, shareOf, succeed, testWith } from './harness.mjs';
import { countOf, sumOf } from './known_answers.mjs';

function testEachDeno(name, body) {
  for (const { label, path: deno } of denos) testWith(deno, label, `${name}, on ${label}`, (context) => body(deno, context));
}

const run = (deno, v8Flags, ...rest) => [deno, 'run', '--allow-all', ...(v8Flags ? [`--v8-flags=${v8Flags}`] : []), ...rest];
const recordQuietly = (command, flags = []) => record(command, { flags, env: quietVariables() });

const tierFlags = { interpreter: '--max-opt=0,--no-sparkplug', baseline: '--max-opt=1,--always-sparkplug', maglev: '--max-opt=2', turbofan: '--no-maglev' };
for (const [tier, flags] of Object.entries(tierFlags)) {
  testEachDeno(`${tier} frames have their names, callers and lines`, (deno) => {
    const file = program('nested.cjs');
    const recording = recordQuietly(run(deno, flags, file));
    const top = recording.top('--focus', '^outer$');
    assertAtLeast(top.tiers[tier] / (top.total - (top.tiers.builtin ?? 0)), 0.8, `the share of ${tier}`);
    assertAtLeast(top.row('inner').own / top.total, 0.85, 'the share of inner');
    const isWhole = (names) => names.join().includes('outer,middle,inner') && !names.includes('[incomplete stack]');
    assertAtLeast(shareOf(recording.stacks('--focus', '^inner$'), isWhole), 0.97, 'the share of whole stacks');
    const lines = recording.top('--lines', '--focus', '^inner$');
    for (const [name, comment] of [['inner', 'hot line'], ['middle', 'calls inner'], ['outer', 'calls middle']]) {
      assertAtLeast(lines.sum('total', (row) => row.name === name && row.line === lineOf(file, `// ${comment}`)) / lines.total, 0.9, comment);
    }
  });
}

const shapes = program('shapes.ts');

function assertLinesOfShapes(recording, file) {
  const [hottest] = recording.top().rows;
  assert.deepEqual([hottest.name, hottest.file, hottest.line], ['Polygon.perimeter', file, lineOf(shapes, 'perimeter(): number')]);
  const lines = recording.top('--lines');
  assert.deepEqual([lines.rows[0].file, lines.rows[0].line], [file, lineOf(shapes, '// hot line')]);
  const topLevel = lines.sum('total', (row) => row.name === '(top level)' && row.line === lineOf(shapes, 'console.log'));
  assertAtLeast(topLevel / hottest.total, 0.95, 'the share with the line of the top level');
}

testEachDeno("TypeScript has its own lines, when Deno's caches are empty and when an unrecorded run has filled them", (deno) => {
  const file = fileWith(fs.readFileSync(shapes, 'utf8').replace('Types', 'Types (größer, 型)'), 'my shapes.ts');
  assertLinesOfShapes(recordQuietly(run(deno, '', file)), file);
  // Without DENO_DIR, Deno goes by XDG_CACHE_HOME.
  const env = { ...quietVariables(), DENO_DIR: undefined, XDG_CACHE_HOME: scratch() };
  succeed(run(deno, '', file), { env });
  assertLinesOfShapes(record(run(deno, '', file), { env }), file);
});

testEachDeno('a remote module has its own lines', async (deno, context) => {
  const serve = `Deno.serve({ hostname: '127.0.0.1', port: 0, onListen: ({ port }) => console.log(port) }, () => new Response(Deno.readFileSync(Deno.args[0]), { headers: { 'content-type': 'application/typescript' } }));`;
  // It prints its port where a server's pid is expected.
  const { pid: port } = await recordServer(context, { command: [...quietly(), ...run(deno, '', fileWith(serve, 'serve.js'), shapes)] });
  const url = `http://127.0.0.1:${port}/lib/shapes.ts?v=1`;
  assertLinesOfShapes(record(run(deno, '', url), { env: { ...quietVariables(), NO_PROXY: '127.0.0.1' } }), url);
});

for (const kind of ['inline', 'linked']) {
  testEachDeno(`JavaScript has the lines of its source through a source map that is ${kind}`, (deno) => {
    const source = fileWith(fs.readFileSync(shapes), 'shapes.ts');
    const output = path.join(path.dirname(source), 'out.mjs');
    succeed([path.join(root, 'node_modules/.bin/esbuild'), `--sourcemap=${kind}`, '--banner:js=//# sourceURL=other.js', `--outfile=${output}`, source]);
    assertLinesOfShapes(recordQuietly(run(deno, '', output)), source);
  });
}

testEachDeno('TypeScript that is a CommonJS module has its own lines, and no warning', (deno) => {
  const file = fileWith(fs.readFileSync(shapes, 'utf8').replace('export {};', ''), 'shapes.cts');
  const recording = recordQuietly(run(deno, '', file));
  assertLinesOfShapes(recording, file);
  assert.deepEqual(recording.json('info').warnings, []);
});

testEachDeno("a script's line offset counts, and regular expressions and WebAssembly have names", (deno) => {
  const code = 'let sum = 0;\nfor (let i = 0; i < 1e8; i++) sum = (Math.imul(sum, 33) + i) | 0;';
  const script = `require('node:vm').runInThisContext(${JSON.stringify(code)}, { filename: '/page.html', lineOffset: 40 }); require(${JSON.stringify(program('regexp_and_wasm.cjs'))});`;
  const { rows } = recordQuietly(run(deno, '', fileWith(script, 'kinds.cjs'))).top('--lines');
  assert.equal(rows.find(({ file }) => file === '/page.html').line, 42);
  for (const name of [/^\$?countDown$/, /^RegExp \/\(a\|b\)\+c\/$/]) assertAtLeast(rows.find((row) => name.test(row.name)).self, 200e6, name);
});

testEachDeno('without a cache, the lines of transpiled code are not passed off as those of its source', (deno) => {
  const recording = record(run(deno, '', shapes), { env: { ...quietVariables(), DENO_DIR: path.join(fileWith(''), 'below a file') } });
  assert.equal(recording.top().rows[0].file, `${shapes} (transpiled)`);
  assert.match(recording.stderr, /source maps are not in its cache/);
});

testEachDeno('deopts and collections are those that V8 prints', (deno) => {
  const file = program('deopt.cjs');
  const deopts = recordQuietly(run(deno, '--allow-natives-syntax,--trace-deopt', file));
  const reasons = [...deopts.stdout.matchAll(/reason: (.*?)\): begin.*?<JSFunction caller /g)].map((match) => match[1]);
  const expected = { reason: reasons[0], kind: 'eager', count: reasons.length, name: 'readX', file, line: lineOf(file, '// fails here') };
  assert.deepEqual(deopts.json('jit').rows.find(({ name }) => name === 'caller').reasons, [expected]);

  const collections = recordQuietly(run(deno, '--expose-gc,--trace-gc,--no-incremental-marking', program('collect.cjs')));
  const { rows } = collections.json('gc');
  for (const [kind, pattern] of [['minor', /Scavenge/g], ['major', /ms: Mark-Compact/g]]) {
    assert.equal(rows.filter((row) => row.kind === kind).length, collections.stdout.match(pattern).length, kind);
  }
});

testEachDeno('workers have names, lines, allocations and snapshots, while they are busy too', async (deno, context) => {
  const file = program('deno/workers.ts');
  const server = await recordServer(context, { flags: ['--allocs=2k'], command: [...quietly(), ...run(deno, '', file)] });
  succeed([binary, 'snapshot', `${server.pid}`]);
  assert.equal(await server.finish(), 0);
  const lines = server.top('--lines', '--focus', '^inWorker$');
  assert.deepEqual([lines.threads.length, lines.rows[0].file, lines.rows[0].line], [3, file, lineOf(file, '// hot line')]);
  const objects = server.json('allocs').rows.filter(({ type }) => type === 'InWorker');
  assertNear(sumOf(objects, 'count') / (3 * 77_000), 1, 0.1, 'the objects of the workers over the truth');
  const counts = server.json('info').snapshots.map(({ number }) => countOf(server, 'InWorker', '--snapshot', `${number}`));
  assert.deepEqual(counts.sort(), [0, 77_000]);
});

testEachDeno("a snapshot at exit has what a module's variables hold, even after node:vm has made a context", (deno) => {
  const script = `import vm from 'node:vm';
    class Session {}
    vm.runInNewContext('1');
    export const sessions = Array.from({ length: 1234 }, () => new Session());`;
  assert.equal(countOf(recordQuietly(run(deno, '', fileWith(script, 'held.mjs')), ['--heap']), 'Session'), 1234);
});

testEachDeno('each file of `deno test` has names', (deno) => {
  const cwd = scratch();
  const names = ['first', 'second', 'third'];
  for (const name of names) fs.writeFileSync(`${cwd}/${name}.test.js`, `Deno.test(function ${name}() { let sum = 0; for (let i = 0; i < 1e8; i++) sum = (Math.imul(sum, 33) + i) | 0; globalThis.sum = sum; });`);
  const recording = record([deno, 'test'], { cwd, env: quietVariables() });
  for (const name of names) assertAtLeast(recording.top().row(name).self, 20e6, name);
  assert.deepEqual(recording.json('info').warnings, []);
});

testEachDeno('the contents of buffers count once, whether V8 or Deno allocates them', (deno) => {
  const recording = recordQuietly(run(deno, '', program('deno/buffers.mjs'), fileWith(Buffer.alloc(1 << 17))), ['--allocs=16k']);
  for (const name of ['typedArrays', 'read']) {
    const { rows } = recording.json('allocs', '--type', 'contents', '--focus', `^${name}$`);
    assertNear(sumOf(rows, 'bytes') / (128 << 20), 1, 0.1, `the bytes of ${name} over the truth`);
  }
  const { rows } = recording.json('lifetimes', '--type', 'contents');
  assertAtLeast(1 - sumOf(rows, 'alive') / sumOf(rows, 'count'), 0.5, 'the share that died');
});

testEachDeno('the program and its children see the same variables, descriptors and code cache version, in every mode', (deno) => {
  const recording = recordUnharmed(run(deno), ['--allocs', '--heap', '--wall', '--calls', '--async', '--exact-lifetimes']);
  assertAtLeast(recording.top().row('work').self, 30e6);
  for (const mode of [/calls are not traced on Deno/, /no exact lifetimes/]) assert.match(recording.stderr, mode);
  assert.equal(recording.json('info').processes[0].version, succeed([deno, '--version']).stdout.split(' ')[1]);
});

const [{ label, path: deno }] = denos;

testWith(deno && bun.path, 'Deno or Bun', 'doctor records a test run of Deno and of Bun', () => {
  const { stdout } = succeed([binary, 'doctor'], { env: { ...quietVariables(), PATH: [deno, bun.path].map(path.dirname).join(':') } });
  assert.match(stdout, /ok +deno +2\.9\.6: [^]*ok +bun +1\.5\.0: /);
});

testWith(deno, label, 'a later V8 runs unharmed, and is told why it has no names', () => {
  assertOnlyNative(run(editedCopy(deno, '\x0015.0.245.2-rusty', '\x0019.0.245.2-rusty')), 'this Deno has V8 19.0.245.2, which is not that of Deno .*');
});

testWith(deno, label, 'so does a known V8 with other machine code', () => {
  // In the constructor of HandleScope, this swaps two instructions that do not depend on each other.
  const [store, count] = ['\x48\x89\x47\x10', '\xff\x86\x48\x02\x00\x00'];
  assertOnlyNative(run(editedCopy(deno, `${store}${count}\x5d\xc3`, `${count}${store}\x5d\xc3`)), "unknown machine code for V8's HandleScope::HandleScope");
});

fullTestWith(oldDeno.path, oldDeno.label, `so does ${oldDeno.label}`, () => assertOnlyNative(run(oldDeno.path), 'this Deno has V8 14.0.365.5, which is not that of Deno .*'));

testWith(denos[0].path && bun.path, 'Deno or Bun', 'an attach to Deno or Bun says why only native code is named', async (context) => {
  for (const command of [[denos[0].path, 'eval'], [bun.path, '-e']]) {
    const target = await startTarget(context, [...quietly(), ...command, 'console.log("ready"); for (;;);']);
    const { warnings } = (await attach(target.pid, ['--duration', '0.2'])).json('info');
    assert.match(warnings.join(), /Deno and Bun work only in a program that `record` starts, so only its native code/);
  }
});
