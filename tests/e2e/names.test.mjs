// A function has the name and the place that its author gave it, and stays apart from every other.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import ts from 'typescript';
import { assertAtLeast, binary, fileWith, gjs, lineOf, node, program, record, Recording, scratch, succeed, testEachMono, testEachNode, testWith, totalOf } from './harness.mjs';
import { testEachGjs } from './runtimes/spidermonkey.mjs';

const loop = (steps) => `let sum = 0; for (let i = 0; i < ${steps}; i++) sum = (sum * 31 + i) | 0; return sum;`;
const placeOf = ({ file, line }) => [file, line];

testEachNode('coverage leaves a method its class, file and lines', (node) => {
  const file = fileWith(`class Parser {\n  next() {\n    ${loop(1e7)}\n  }\n}\nnew Parser().next();\n`, 'app.js');
  const recording = record([node, file], { env: { NODE_V8_COVERAGE: scratch() } });
  assert.deepEqual(placeOf(recording.top().row('Parser.next')), [file, 2]);
  const lines = recording.top('--lines', '--focus', 'Parser.next');
  assertAtLeast(lines.sum('total', ({ name, line }) => name === 'Parser.next' && line === 3) / lines.total, 0.5, 'the share of the loop');
});

testWith(gjs, 'gjs', 'names with brackets and slashes, and a long path with brackets, stay whole on gjs', () => {
  const names = ['parse (large)', 'GET /users', 'text/html'];
  const file = path.join(scratch(), `copy (${'x'.repeat(200)}`, 'app.js');
  fs.mkdirSync(path.dirname(file));
  fs.writeFileSync(file, `const cases = {\n${names.map((name) => `'${name}'() { ${loop(5e6)} },\n`).join('')}};\nfor (const name in cases) void cases[name]();`);
  const top = record([gjs, file]).top();
  assert.deepEqual(names.map((name) => placeOf(top.row(name))), [[file, 2], [file, 3], [file, 4]]);
});

const twins = `const left = { step() { ${loop(4e6)} } };
const right = { step() { ${loop(8e6)} } };
const pair = [function twin() { ${loop(4e6)} }, function twin() { ${loop(8e6)} }];
left.step(); right.step(); pair.forEach((each) => each());`;

for (const [label, runtime] of [['Node', node], ['gjs', gjs]]) {
  testWith(runtime, label, `functions of one name, or on one line, stay apart in exports from ${label}`, () => {
    const file = fileWith(twins, 'twins.js');
    const recording = record([runtime, file]);
    const rows = recording.top().rows.filter((row) => row.file === file && row.line <= 3 && row.name !== '(top level)');
    const expected = rows.map(({ name, line, column, total }) => [`${name} twins.js:${line}${line === 3 ? `:${column}` : ''}`, total]);
    assert.equal(expected.length, 4);
    const exported = (format) => {
      const out = path.join(scratch(), format);
      recording.text('export', '--format', format, '-o', out);
      return out;
    };
    const stacks = recording.stacks();
    const pprof = new Recording(exported('pprof')).top();
    const { frames } = JSON.parse(fs.readFileSync(exported('speedscope'))).shared;
    for (const [name, total] of expected) {
      assert.equal(totalOf(stacks.filter(({ names }) => names.includes(name))), total, name);
      assert.equal(pprof.row(name).total, total, name);
      assert.equal(frames.filter((frame) => frame.name === name).length, 1, name);
      if (runtime === node) assert.ok(fs.readFileSync(exported('perf-map'), 'utf8').includes(` ${name}\n`), name);
    }
    // DevTools takes two call frames for one function unless they differ in more than the URL.
    const calls = JSON.parse(fs.readFileSync(exported('cpuprofile'))).nodes.map(({ callFrame }) => callFrame);
    assert.equal(new Set(calls.map(({ scriptId }) => scriptId)).size, new Set(calls.map(({ url }) => url)).size);
  });
}

testEachMono('overloads and lambdas stay apart on Mono, without a symbol file too', (mono) => {
  const body = (steps) => `{ int sum = 0; for (int i = 0; i < ${steps}; i++) sum = sum * 31 + i; return sum; }`;
  const file = fileWith(
    `class Twins {
       static int Step(int unused) ${body(3e7)}
       static int Step(string unused) ${body(3e7)}
       static System.Collections.Generic.IEnumerable<int> Items() { yield return 1; yield return 2; }
       static void Main() {
         System.Func<int> left = () => ${body(3e7)}, right = () => ${body(3e7)};
         Step(0); Step(""); Step(""); left(); right(); right();
         foreach (int item in Items()) {}
       }
     }`,
    'Twins.cs',
  );
  succeed(['mcs', file]);
  const recording = record([mono, file.replace(/cs$/, 'exe')], { flags: ['--calls'] });
  const [top, calls, stacks] = [recording.top(), recording.json('calls'), recording.stacks()];
  const callsOf = (wanted) => calls.rows.filter(({ name }) => name === wanted).map((row) => row.calls).sort();
  for (const name of ['Twins.Step', 'Twins.Main.(anonymous)']) {
    const rows = top.rows.filter((row) => row.name === name);
    assert.deepEqual([rows.length, callsOf(name)], [2, [1, 2]], name);
    for (const { column, total } of rows) assert.equal(totalOf(stacks.filter(({ names }) => names.includes(`${name} Twins.exe #${column}`))), total);
  }
  assert.deepEqual(callsOf('Twins.Items'), [1]);
  assert.match(recording.text('top'), /Twins\.Step +.*Twins\.exe #\d\n/);
});

const source = program('async.ts');
const functions = [['crunch', 'function crunch'], ['Service.load', 'async load'], ['arrow', 'const arrow']].map(([name, text]) => [name, [source, lineOf(source, text)]]);

/** Compiles async.ts into a new folder. `comment` ends the script. */
function compiled(target, comment = '//# sourceMappingURL=my%20app.map') {
  const { outputText, sourceMapText } = ts.transpileModule(fs.readFileSync(source, 'utf8'), { compilerOptions: { target, sourceMap: true } });
  const script = fileWith(outputText.replace(/\/\/# source.*/, comment), 'app.js');
  fs.writeFileSync(path.join(path.dirname(script), 'my app.map'), JSON.stringify({ ...JSON.parse(sourceMapText), sources: [source] }));
  return script;
}

/** The bodies of the three functions must be the hottest of the program's. */
function assertAsWritten(recording, nameOf = (name) => name) {
  const hottest = recording.top().rows.filter(({ file }) => file === source || file.endsWith('/app.js')).sort((a, b) => b.own - a.own).slice(0, 3);
  assert.deepEqual(hottest.map((row) => [row.name, placeOf(row)]).sort(), functions.map(([name, place]) => [nameOf(name), place]).sort());
}

const RAW_SPACE = '//# sourceMappingURL=my app.map';
const BLOCK = '/*# sourceMappingURL=my%20app.map */';

testEachGjs('a source map is followed from any folder, and async functions keep their names', ({ major, gjs: each }) => {
  for (const [target, comment, flags] of [['es2015', RAW_SPACE, []], ['es5', BLOCK, ['--calls']]]) {
    const recording = record(['sh', '-c', 'cd "$1" && exec "$0" app.js', each, path.dirname(compiled(target, comment))], { flags });
    assertAsWritten(recording);
    assert.deepEqual(placeOf(recording.top('--lines').row('crunch')), [source, major > 102 ? lineOf(source, 'hot line') : 0]);
  }
  assert.match(record([each, compiled('es2015', '//# sourceMappingURL=gone.map')]).stderr, /app\.js is shown without its source map: .*gone\.map: No such file/);
});

testWith(gjs, 'gjs', 'tracing calls on gjs does not move the columns of sampled functions', () => {
  const file = fileWith(twins, 'twins.js');
  const columns = (flags) => record([gjs, file], { flags }).top().rows.filter((row) => row.file === file && row.line === 3).map(({ column }) => column).sort();
  assert.deepEqual(columns(['--calls']), columns([]));
});

test('the calls of an async function and of its compiled body are counted apart, at its place', () => {
  const { rows } = record([node, compiled('es2015')], { flags: ['--calls'] }).json('calls');
  for (const [name, place] of functions) {
    assert.deepEqual([name, `${name} (body)`].map((wanted) => rows.filter((row) => row.name === wanted).map((row) => [row.calls, placeOf(row)])), [[[1, place]], [[1, place]]]);
  }
});

test('an imported .cpuprofile follows the maps of its scripts, or says why not', () => {
  const script = compiled('es2015', BLOCK);
  const cwd = path.dirname(script);
  succeed([node, '--jitless', '--cpu-prof', '--cpu-prof-name=run.cpuprofile', script], { cwd });
  const profile = new Recording(path.join(cwd, 'run.cpuprofile'));
  assertAsWritten(profile, (name) => name.replace('Service.', ''));
  assert.deepEqual(placeOf(profile.top('--lines').row('crunch')), [source, lineOf(source, '// hot line')]);
  const { total } = profile.top();

  const assertUnmapped = (cause) => {
    assert.match(succeed([binary, 'top', profile.file]).stderr, cause);
    const top = profile.top();
    assert.deepEqual([top.total, top.rows.filter(({ file }) => file === source)], [total, []]);
  };
  const text = fs.readFileSync(script, 'utf8');
  fs.writeFileSync(script, `'use strict';\n${text}`);
  assertUnmapped(/app\.js is shown without its source map: it is not the text that was profiled/);
  fs.writeFileSync(script, text);
  fs.rmSync(path.join(cwd, 'my app.map'));
  assertUnmapped(/app\.js is shown without its source map: .*No such file/);
});

testEachNode('async functions that were compiled for an older target keep their names, under each form of comment', (node) => {
  for (const [target, comment] of [['es2015', RAW_SPACE], ['es5', BLOCK]]) {
    const recording = record([node, compiled(target, comment)]);
    assertAsWritten(recording);
    assertAtLeast(recording.top('--lines').sum('own', (row) => row.file === source && row.line === lineOf(source, '// hot line')), 1, 'the time of the hot line');
  }
});
