// Rows by file, by package and by caller, and the patterns that match files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assertAtLeast, assertNear, binary, fileWith, node, program, record, run, scratch } from './harness.mjs';

/** The app calls `outer`, which calls its own copy of `@scope/inner`, which calls the app back. */
function recordProject(innerMs) {
  const cwd = scratch();
  const work = (ms, objects) => `
    const kept = [];
    function make() { for (let i = 0; i < ${objects}; i++) kept[i % 100] = [i, i]; }
    function work(next) {
      make();
      for (const end = cpuMs() + ${ms}; cpuMs() < end; ) for (let i = 0; i < 1e6; i++) globalThis.sink = i;
      next();
    }`;
  const files = {
    'app.js': `globalThis.cpuMs = require(${JSON.stringify(program('burn.cjs'))}).cpuMs; ${work(100, 0)} require('outer')(() => work(() => {}));`,
    'node_modules/outer/index.js': `${work(200, 3e5)} module.exports = (next) => work(() => require('@scope/inner')(next));`,
    'node_modules/outer/node_modules/@scope/inner/index.js': `${work(innerMs, 9e5)} module.exports = work;`,
  };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), text);
  }
  return Object.assign(record([node, 'app.js'], { cwd, flags: ['--allocs=32k'] }), { cwd });
}

const [old, changed] = [300, 700].map(recordProject);

test('top --by gives each package and file its time, and counts no stack twice', () => {
  const top = old.top('--by', 'package');
  for (const [name, ms] of [['[your code]', 100], ['outer', 200], ['@scope/inner', 300]]) assertNear(top.row(name).own / 1e6, ms, 60, name);
  for (const key of ['self', 'own']) assert.equal(top.sum(key, () => true), top.total);
  assert.equal(top.row('outer').total, old.top('--focus', 'outer/index').total);
  assert.equal(top.row('[node]').total, old.top('--focus', '^node:[^:]').total);
  const app = path.join(old.cwd, 'app.js');
  assert.equal(old.top('--by', 'file').row(app).total, old.top('--focus', '^app\\.js$').total);
  assert.match(old.text('top', '--by', 'package'), /own +time +self +total +package\n.* @scope\/inner\n/);
  assert.equal(run([binary, 'top', old.file, '--by', 'file', '--tree']).status, 2);
});

test('--ignore drops what --focus keeps', () => {
  for (const [command, key] of [['top', 'total'], ['allocs', 'samples']]) {
    const [all, kept, rest] = [[], ['--focus', '@scope'], ['--ignore', '@scope']].map((flags) => old.json(command, ...flags)[key]);
    assert.ok(kept > 0 && rest > 0);
    assert.equal(kept + rest, all);
  }
});

test('allocs --by adds up the bytes of each package and file', () => {
  const { rows, bytes } = old.json('allocs', '--by', 'package');
  assert.deepEqual(rows.slice(0, 2).map(({ name }) => name), ['@scope/inner', 'outer']);
  assertNear(rows[0].bytes / rows[1].bytes, 3, 0.6);
  assertNear(rows.reduce((sum, row) => sum + row.bytes, 0), bytes, rows.length);
  assert.match(old.text('allocs', '--by', 'file'), /samples +file\n.* @scope\/inner\/index\.js\n/);
});

test('diff --by finds the package and the file that changed, in another folder', () => {
  for (const [by, name] of [['package', '@scope/inner'], ['file', path.join(changed.cwd, 'node_modules/outer/node_modules/@scope/inner/index.js')]]) {
    const { rows } = old.json('diff', changed.file, '--by', by);
    assert.deepEqual([rows[0].name, rows[0].significant], [name, true]);
    assertNear(rows[0].change / 1e6, 400, 80);
  }
  const allocated = old.json('diff', changed.file, '--allocs', '--by', 'package').rows.find(({ name }) => name === 'outer');
  assertAtLeast(Math.min(allocated.old, allocated.new), 1e7);
});

test('top --callers --json stays bounded when each frame of a deep stack matches', () => {
  const frames = Array.from({ length: 600 }, (_, i) => `f${i}`);
  const deep = new Recording(fileWith(frames.map((_, i) => `${frames.slice(0, i + 1).join(';')} ${i + 1}\n`).join('')));
  const { callers, callers_cut } = deep.json('top', '--callers', '.');
  assert.deepEqual([callers.length, callers_cut, callers[0].name], [100_000, true, 'f599']);
  assert.equal(deep.json('top', '--callers', '.', '--limit', '200000').callers.length, (600 * 601) / 2);
});
