// Traced JavaScript must behave as it does untraced.
import { parse } from 'acorn';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { assertAtLeast, fullTestWith, gjs, node, program, record, root, run, scratch, succeed, testEachNode, testWith, tool } from './harness.mjs';

const installed = (file) => fs.realpathSync(path.join(root, 'node_modules', file));

function script(text, name = 'script.cjs') {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, text);
  return file;
}

/** Returns the report of calls. */
function assertUnchanged(command) {
  const { stdout, status } = run(command, { cwd: root });
  const recording = record(command, { flags: ['--calls'], status, cwd: root });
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
  assert.deepEqual(untraced, [{ name: '', file, line: 0, reason: 'it could not be parsed: unexpected `%` at line 1, column 23' }]);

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
  assert.deepEqual(rows.map(({ name, calls }) => [name, calls]).sort(), [['(anonymous)', 1], ['(anonymous)', 1], ['inWorker', 1], ['twice', 1]]);
  assert.deepEqual(untraced, []);
});

test('calls and samples in a minified script are placed by its source map', () => {
  const functions = Array.from({ length: 12 }, (_, i) => `function long${i}() {}\nlong${i}();\n`);
  const source = script(`${functions.join('')}function hot() {\n  let x = 0;\n  for (let i = 0; i < 1e8; i++) x = (x * 3 + i) & 0xffff;\n  return x;\n}\nhot();\nfunction last() {}\n`, 'source.js');
  const minified = path.join(path.dirname(source), 'min.cjs');
  succeed([node, installed('terser/bin/terser'), source, '--mangle', '--toplevel', '--source-map', 'url=min.cjs.map', '-o', minified]);
  const recording = record([node, minified], { flags: ['--calls'] });
  const [hottest] = recording.top('--lines').rows;
  assert.deepEqual([hottest.name, hottest.file, hottest.line], ['hot', source, 27]);
  const { file, line } = recording.json('calls').rows.find(({ name }) => name === 'long11');
  assert.deepEqual([file, line], [source, 23]);
});

test('a file with the same text and another filter, or with a changed text of one size, gets its own hooks', () => {
  const text = 'function one() {} function two() {} one(); two(); two();';
  const env = { NODE_COMPILE_CACHE: scratch() };
  const file = script(text);
  const counts = (flag) => record([node, file], { flags: [flag], env }).json('calls').rows.map(({ name, calls }) => [name, calls]);
  assert.deepEqual(counts('--calls=one'), [['one', 1]]);
  assert.deepEqual(counts('--calls=two'), [['two', 2]]);
  succeed([node, file], { env }); // Node's own cache must not give it traced code.
  assert.deepEqual(counts('--calls=one'), [['one', 1]]);
  fs.writeFileSync(file, text.replaceAll('two', 'six'));
  assert.deepEqual(counts('--calls=six'), [['six', 2]]);
});

testEachNode('rewriting a large file fits a small heap', (each) => {
  const { calls, untraced } = assertUnchanged([each, '--max-old-space-size=128', '-e', 'console.log(require("typescript").version)']);
  assertAtLeast(calls, 1000);
  assert.deepEqual(untraced, []);
});

testEachNode('hooks do not mend a syntax error', (each) => {
  const broken = ['function f(a) { let a; }', 'async () => { await f = 1; }', 'async () => { for await (a of b) class C {} }'];
  const main = script(`for (const file of ${JSON.stringify(broken.map((text) => script(text)))}) {
    try { require(file); console.log('compiled'); } catch (error) { console.log(error.message); }
  }`);
  assert.deepEqual(assertUnchanged([each, main]).untraced, []);
});

testEachNode('deep nesting is traced, also on the smaller stack of a worker', (each) => {
  const deep = script(`module.exports = ${'['.repeat(1000)}function inner() {}${']'.repeat(1000)}.flat(Infinity)[0];`);
  const main = script(`const { Worker, isMainThread } = require('worker_threads');
    console.log(require(${JSON.stringify(deep)})());
    if (isMainThread) new Worker(__filename);`);
  assert.equal(assertUnchanged([each, main]).rows.find(({ name }) => name === 'inner').calls, 2);
});

test('a byte order mark and any line ending leave the lines right', () => {
  for (const name of ['script.cjs', 'script.mjs']) {
    const file = script('\ufeff// é😀\r\nfunction two() {}\rfunction three() {}\u2028function four() {}\ntwo(); three(); console.log(four + "", four());', name);
    assert.deepEqual(assertUnchanged([node, file]).rows.map(({ name, line }) => [line, name]).sort(), [[2, 'two'], [3, 'three'], [4, 'four']]);
  }
});

/** Maps "LINE:COLUMN" of the parameters of each function that Acorn finds to its own name, or to ''. */
function functionsByPlace(file) {
  const source = fs.readFileSync(file, 'utf8');
  const parseAs = (sourceType) => parse(source, { ecmaVersion: 'latest', sourceType, locations: true });
  const nodes = [];
  try {
    nodes.push(parseAs('commonjs'));
  } catch {
    nodes.push(parseAs('module'));
  }
  const places = new Map();
  while (nodes.length > 0) {
    const each = nodes.pop();
    for (const child of Object.values(each).flat()) if (child?.type) nodes.push(child);
    if (!each.params) continue;
    const [from, { line, column }] = each.id ? [each.id.end, each.id.loc.end] : [each.start, each.loc.start];
    const skipped = each.type === 'ArrowFunctionExpression' ? 0 : source.indexOf('(', from) - from;
    places.set(`${line}:${column + skipped + 1}`, each.id?.name ?? '');
  }
  return places;
}

function assertPlacedAsByAcorn(rows) {
  // The functions of esquery are placed by its source map.
  const packaged = rows.filter(({ file }) => /node_modules.*\.[cm]?js$/.test(file) && !file.includes('/esquery/') && fs.existsSync(file));
  assertAtLeast(packaged.length, 500);
  const files = new Map([...new Set(packaged.map(({ file }) => file))].map((file) => [file, functionsByPlace(file)]));
  const isThere = ({ file, line, column, name }) => ['', name].includes(files.get(file).get(`${line}:${column}`));
  assert.deepEqual(packaged.filter((row) => !isThere(row)).map(({ file, line, column, name }) => `${file}:${line}:${column} ${name}`), []);
}

const input = installed('acorn/dist/acorn.mjs');
const programs = {
  tsc: [installed('typescript/lib/tsc.js'), '--allowJs', '--types', 'acorn', '--lib', 'es5', '--target', 'es5', '--module', 'amd', '--outFile', '/dev/stdout', input],
  terser: [installed('terser/bin/terser'), '--compress', '--mangle', '--module', '--', input],
  prettier: [installed('prettier/bin/prettier.cjs'), '--with-node-modules', '--ignore-path=/dev/null', input, 'README.md', 'tests/programs/shapes.ts'],
  eslint: [installed('eslint/bin/eslint.js'), '--rule', 'no-magic-numbers: 1', '--rule', 'id-length: 1', 'bench'],
};
for (const [name, command] of Object.entries(programs)) {
  (name === 'terser' ? testWith : fullTestWith)(node, 'Node', `${name} gives the same output when traced, and has its functions where Acorn finds them`, () => {
    const { calls, rows, unwound, unmatched, untraced } = assertUnchanged(['sh', '-c', '"$@" | cat', 'sh', node, ...command]);
    assertAtLeast(calls, 1e6);
    assert.deepEqual([unwound, unmatched, untraced.filter((code) => code.name === '')], [0, 0, []]);
    assertPlacedAsByAcorn(rows);
  });
}

const node24 = tool('node24', 'node');

fullTestWith(node24, 'Node 24', "on tsc, every count equals that of V8's precise coverage", () => {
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
