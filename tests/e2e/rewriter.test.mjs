// Traced JavaScript must behave as it does untraced.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { assertAtLeast, gjs, node, program, record, root, run, scratch, succeed, testEachNode, testWith, tool } from './harness.mjs';

const shared = { XDG_CACHE_HOME: scratch() };
const installed = (file) => path.join(root, 'node_modules', file);

function script(text, name = 'script.cjs') {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, text);
  return file;
}

/** Returns the report of calls. */
function assertUnchanged(command, env = shared) {
  const { stdout, status } = run(command, { cwd: root });
  const recording = record(command, { flags: ['--calls'], env, status, cwd: root });
  assert.notEqual(stdout, '');
  assert.equal(recording.stdout, stdout);
  return recording.json('calls');
}

function assertSyntaxUnchanged(asModule, asScript) {
  const modern = assertUnchanged([...asModule, program('calls/syntax.mjs')]);
  const counts = Object.fromEntries(modern.rows.map(({ name, calls }) => [name, calls]));
  const expected = { Base: 1, Shape: 1, 'set Shape.area': 1, 'Shape.#count': 1, 'Shape.field': 1, 'Shape.[Symbol.iterator]': 1, stream: 3, loops: 1, returns: 1, curried: 2 };
  for (const [name, calls] of Object.entries(expected)) assert.equal(counts[name], calls, name);
  assert.deepEqual([modern.unwound, modern.unmatched], [0, 0]);
  assert.deepEqual(modern.untraced.map(({ name, reason }) => [name, reason]), [['twice', 'it declares same twice']]);

  const sloppy = assertUnchanged([...asScript, program('calls/sloppy.cjs')]);
  assert.deepEqual(sloppy.untraced.map(({ name }) => name).sort(), ['(anonymous)', 'Asm', 'add', 'evaluates', 'parameter', 'shadows']);
  for (const name of ['strict', 'onlyDirective', 'sloppy', 'blocks', 'labelled', 'scoped']) assert.equal(sloppy.rows.find((row) => row.name === name).calls, 1);
}

testEachNode('odd syntax behaves as before', (each) => assertSyntaxUnchanged([each], [each]));
testWith(gjs, 'gjs', 'odd syntax behaves as before, on gjs', () => assertSyntaxUnchanged([gjs, '-m'], [gjs]));

testEachNode('a file that cannot be rewritten runs as it is and is listed, and a broken one fails as before', (each) => {
  const file = script('function f() { return %IsSmi(1); } console.log(f());');
  const { untraced } = assertUnchanged([each, '--allow-natives-syntax', file]);
  assert.deepEqual(untraced, [{ name: '', file, line: 0, reason: 'it could not be parsed: Unexpected token (1:22)' }]);

  const broken = script('function f( {');
  const main = script(`try { require(${JSON.stringify(broken)}); } catch (error) { console.log(error.stack); }`);
  assert.deepEqual(assertUnchanged([each, main]).untraced, []);
});

testEachNode('code in another context, and functions that are sent there as text, still work', (each) => {
  const main = script(`const vm = require('vm'); const twice = (x) => x * 2;
    const made = vm.compileFunction('return (() => 1)()', [], { parsingContext: vm.createContext(), filename: '/made.js' });
    console.log(made(), vm.runInNewContext('(' + twice + ')(2)'), twice(3));
    new (require('worker_threads').Worker)('(function inWorker() {})()', { eval: true });`);
  const { rows, untraced } = assertUnchanged([each, main]);
  assert.deepEqual(rows.map(({ name, calls }) => [name, calls]).sort(), [['inWorker', 1], ['twice', 1]]);
  assert.deepEqual(untraced.map(({ file }) => file), ['/made.js']);
});

test('calls in a minified script are placed by its source map, with a warning about its samples', () => {
  const functions = Array.from({ length: 12 }, (_, i) => `function long${i}() {}\nlong${i}();\n`);
  const source = script(functions.join(''), 'source.js');
  const minified = path.join(path.dirname(source), 'min.cjs');
  succeed([node, installed('terser/bin/terser'), source, '--mangle', '--toplevel', '--source-map', 'url=min.cjs.map', '-o', minified]);
  const recording = record([node, minified], { flags: ['--calls'], env: shared });
  assert.match(recording.stderr, /hooks shift the columns/);
  const { file, line } = recording.json('calls').rows.find(({ name }) => name === 'long11');
  assert.deepEqual([file, line], [source, 23]);
});

test('a file with the same text and another filter, or with a changed text of one size, gets its own hooks', () => {
  const text = 'function one() {} function two() {} one(); two(); two();';
  const env = { XDG_CACHE_HOME: scratch(), NODE_COMPILE_CACHE: scratch() };
  const file = script(text);
  const counts = (flag) => record([node, file], { flags: [flag], env }).json('calls').rows.map(({ name, calls }) => [name, calls]);
  assert.deepEqual(counts('--calls=one'), [['one', 1]]);
  assert.deepEqual(counts('--calls=two'), [['two', 2]]);
  succeed([node, file], { env }); // Node's own cache must not give it traced code.
  assert.deepEqual(counts('--calls=one'), [['one', 1]]);
  fs.writeFileSync(file, text.replaceAll('two', 'six'));
  assert.deepEqual(counts('--calls=six'), [['six', 2]]);
});

test('the cache is private, is reused, and is not trusted when damaged or open to others', () => {
  const env = { XDG_CACHE_HOME: scratch() };
  const folder = path.join(env.XDG_CACHE_HOME, 'jitscope/plans');
  const command = [node, script('function one() { return 1; } console.log(one());')];
  assert.equal(assertUnchanged(command, env).calls, 1);
  const [plan, ...others] = fs.readdirSync(folder).filter((name) => !name.startsWith('.')).map((name) => path.join(folder, name));
  assert.deepEqual([others, fs.statSync(folder).mode & 0o777, fs.statSync(plan).mode & 0o777], [[], 0o700, 0o600]);

  const { ino } = fs.statSync(plan);
  assert.equal(assertUnchanged([node, script(fs.readFileSync(command[1]), 'copy.cjs')], env).calls, 1);
  assert.equal(fs.statSync(plan).ino, ino);

  const whole = fs.readFileSync(plan, 'utf8');
  for (const damaged of [whole.replace('one', 'bad'), whole.slice(0, -8), '']) {
    fs.writeFileSync(plan, damaged);
    assert.equal(assertUnchanged(command, env).rows[0].name, 'one');
    assert.equal(fs.readFileSync(plan, 'utf8'), whole);
  }

  fs.rmSync(plan);
  fs.chmodSync(folder, 0o777);
  const recording = record(command, { flags: ['--calls'], env });
  assert.match(recording.stderr, /there is no cache: .* is not a private folder/);
  assert.deepEqual([recording.json('calls').calls, fs.existsSync(plan)], [1, false]);
});

test('a byte order mark and any line ending leave the lines right', () => {
  for (const name of ['script.cjs', 'script.mjs']) {
    const file = script('\ufeff// é😀\r\nfunction two() {}\rfunction three() {}\u2028function four() {}\ntwo(); three(); console.log(four + "", four());', name);
    assert.deepEqual(assertUnchanged([node, file]).rows.map(({ name, line }) => [line, name]).sort(), [[2, 'two'], [3, 'three'], [4, 'four']]);
  }
});

const input = installed('acorn/dist/acorn.mjs');
const programs = {
  tsc: [installed('typescript/lib/tsc.js'), '--allowJs', '--types', 'acorn', '--lib', 'es5', '--target', 'es5', '--module', 'amd', '--outFile', '/dev/stdout', input],
  terser: [installed('terser/bin/terser'), '--compress', '--mangle', '--module', '--', input],
  prettier: [installed('prettier/bin/prettier.cjs'), '--with-node-modules', '--ignore-path=/dev/null', input, 'README.md', 'tests/programs/shapes.ts'],
  eslint: [installed('eslint/bin/eslint.js'), '--rule', 'no-magic-numbers: 1', '--rule', 'id-length: 1', 'bench'],
};
for (const [name, command] of Object.entries(programs)) {
  test(`${name} gives the same output when traced`, () => {
    const { calls, unwound, unmatched, untraced } = assertUnchanged(['sh', '-c', '"$@" | cat', 'sh', node, ...command]);
    assertAtLeast(calls, 1e6);
    assert.deepEqual([unwound, unmatched, untraced.filter((code) => code.name === '')], [0, 0, []]);
  });
}

const node24 = tool('node24', 'node');

testWith(node24, 'Node 24', "on tsc, every count equals that of V8's precise coverage", () => {
  const command = [node24, path.join(root, 'bench/workloads/tsc.cjs')];
  const library = installed('typescript/lib/typescript.js');
  const folder = scratch();
  succeed(command, { env: { NODE_V8_COVERAGE: folder }, cwd: root });
  const { result } = JSON.parse(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0])));
  const source = fs.readFileSync(library, 'utf8');
  const functions = result.find(({ url }) => url === pathToFileURL(library).href).functions.slice(1).map(({ ranges }) => ranges[0]);

  const expected = new Map();
  let [line, position] = [1, 0];
  for (const { startOffset, count } of functions.filter((range) => range.count > 0).sort((a, b) => a.startOffset - b.startOffset)) {
    for (; position < startOffset; position++) if (source[position] === '\n') line++;
    expected.set(line, (expected.get(line) ?? 0) + count);
  }
  const traced = new Map();
  const { rows, untraced } = assertUnchanged(command);
  for (const row of rows) if (row.file === library) traced.set(row.line, (traced.get(row.line) ?? 0) + row.calls);
  assertAtLeast(expected.size, 2500);
  assert.deepEqual(untraced, []);
  assert.deepEqual([...expected].filter(([at, count]) => traced.get(at) !== count), []);
  assert.equal(traced.size, expected.size);
});
