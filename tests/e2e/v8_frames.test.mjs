import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, assertNear, fullTestWith, lineOf, program, record, root, scratch, shareOf, startUpOf, succeed, testEachNode, tool } from './harness.mjs';

const tierFlags = {
  interpreter: ['--max-opt=0', '--no-sparkplug'],
  baseline: ['--max-opt=1', '--always-sparkplug'],
  maglev: ['--maglev', '--max-opt=2'],
  turbofan: ['--no-maglev'],
};

for (const [tier, flags] of Object.entries(tierFlags)) {
  testEachNode(`${tier} frames have their names, callers and lines`, (node, major) => {
    // Node 20 and 22 are built without Maglev, and go straight on to baseline code under these flags.
    const expectedTier = tier === 'maglev' && major < 24 ? 'baseline' : tier;
    const file = program('nested.cjs');
    const recording = record([node, ...flags, file]);
    const top = recording.top('--focus', '^outer$');
    assertAtLeast(top.tiers[expectedTier] / (top.total - (top.tiers.builtin ?? 0)), 0.8, `the share of ${expectedTier}`);
    const inner = top.row('inner');
    assert.deepEqual([inner.file, inner.line, inner.kind], [file, lineOf(file, 'function inner'), 'managed']);
    assertAtLeast(inner.own / top.total, 0.85, 'the share of inner');

    const hasCallers = (names) => names.join().includes('outer,middle,inner') && names.includes('node::Start');
    assertAtLeast(shareOf(recording.stacks('--focus', '^inner$'), hasCallers), 0.97, 'the share with the right callers');
    const lines = recording.top('--lines', '--focus', '^inner$');
    for (const [name, comment] of [['inner', 'hot line'], ['middle', 'calls inner'], ['outer', 'calls middle']]) {
      const time = lines.sum('total', (row) => row.name === name && row.line === lineOf(file, `// ${comment}`));
      assertAtLeast(time / lines.total, 0.9, comment);
    }
  });
}

testEachNode('functions that never ran hot get only their own warm-up when addresses are reused', (node) => {
  const recording = record([node, '--expose-gc', '--no-concurrent-recompilation', program('address_reuse.cjs')]);
  const truth = JSON.parse(recording.stdout);
  const top = recording.top();
  const [hot, cold] = [/^hot\d/, /^cold\d/].map((name) => top.sum('own', (row) => name.test(row.name)) / 1e6);
  assertAtLeast(recording.json('jit').evictions, 16, 'evictions');
  assertNear(hot / truth.hot, 1, 0.15, 'the time of the hot batch over the truth');
  assert.ok(cold <= truth.cold, `the cold batches got ${cold} ms, and ran for ${truth.cold} ms`);
});

testEachNode('a function keeps its name when the collector moves its bytecode or machine code', (node) => {
  let moves = 0;
  for (const flags of [['--jitless'], ['--no-turbo-inlining']]) {
    const recording = record([node, ...flags, '--expose-gc', '--compact-on-every-full-gc', program('moving_code.cjs')]);
    moves += recording.json('jit').moves;
    const top = recording.top();
    assertNear(top.row('mover').total / 1e6, 480, 100, 'the time of mover');
    assert.ok(top.sum('total', (row) => row.name === '[unknown]') / top.total < 0.02);
  }
  assertAtLeast(moves, 100, 'moves');
});

testEachNode('a builtin without a frame is charged to the line that called it', (node) => {
  const file = program('builtin_caller.cjs');
  const recording = record([node, '--no-turbo-inlining', file]);
  assert.equal(recording.top().rows.find((row) => row.name.includes('Megamorphic'))?.kind, 'runtime');
  assertAtLeast(shareOf(recording.stacks('--focus', 'Megamorphic'), (names) => names.includes('readShapes')), 0.97);
  assert.match(recording.text('top'), new RegExp(`slow property access[^]*readShapes at .*:${lineOf(file, '// slow access')}\n`));
});

testEachNode('regular expressions and WebAssembly have frames', (node) => {
  const recording = record([node, program('regexp_and_wasm.cjs')]);
  for (const [caller, leaf, tier] of [['callsWasm', /^\$?countDown$/, /^wasm-/], ['callsRegexp', /^RegExp \/\(a\|b\)\+c\/$/, /^regexp$/]]) {
    const top = recording.top('--focus', caller);
    assertAtLeast(top.total, 300e6, caller);
    assert.match(top.rows[0].name, leaf);
    assert.match(Object.keys(top.tiers)[0], tier);
    assertAtLeast(top.rows[0].self / top.total, 0.85, caller);
  }
});

testEachNode('an ES module has a path, and its methods their class', (node) => {
  const folder = scratch();
  for (const name of ['names.mjs', 'burn.cjs']) fs.copyFileSync(program(name), path.join(folder, name));
  const file = path.join(folder, 'names.mjs');
  const top = record([node, file]).top();
  for (const [name, text] of [['Matrix', 'constructor()'], ['Matrix.multiply', 'multiply() {'], ['get Matrix.rank', 'get rank']]) {
    assert.deepEqual([top.row(name).file, top.row(name).line], [file, lineOf(file, text)]);
  }
});

const compilers = {
  'tsc --sourceMap': (node, folder) => [node, path.join(root, 'node_modules/typescript/bin/tsc'), '--sourceMap', '--target', 'es2022', '--module', 'commonjs', '--noCheck', '--outDir', path.join(folder, 'out')],
  'a minified inline map': (_, folder) => [path.join(root, 'node_modules/.bin/esbuild'), '--minify', '--format=iife', '--sourcemap=inline', `--outdir=${path.join(folder, 'out')}`],
};
for (const [name, compiler] of Object.entries(compilers)) {
  testEachNode(`TypeScript users see their own files through ${name}, after the map is gone`, (node) => {
    const folder = scratch();
    const source = path.join(folder, 'shapes.ts');
    fs.copyFileSync(program('shapes.ts'), source);
    succeed([...compiler(node, folder), source], { cwd: folder });
    const recording = record([node, path.join(folder, 'out/shapes.js')]);
    fs.rmSync(path.join(folder, 'out'), { recursive: true });

    const top = recording.top();
    assert.match(top.rows[0].name, /\.perimeter$/);
    assert.deepEqual([top.rows[0].file, top.rows[0].line], [source, lineOf(source, 'perimeter(): number')]);
    assert.equal(top.row('measureAll').line, lineOf(source, 'function measureAll'));
    const [line] = recording.top('--lines').rows;
    assert.deepEqual([line.file, line.line], [source, lineOf(source, '// hot line')]);
  });
}

for (const major of [18, 25]) {
  const node = tool(`node${major}`, 'node');
  fullTestWith(node, `Node ${major}`, `Node ${major} gets what the public API gives, and is told so`, () => {
    for (const flags of [['--jitless'], ['--no-turbo-inlining']]) {
      const recording = record([node, ...flags, program('split.cjs'), '4']);
      assert.match(recording.stderr, /is not that of Node 20, 22, 24 or 26/);
      const top = recording.top();
      assertNear(top.row('sixty').total / (top.total - startUpOf(recording)), 0.6, 0.06, 'the share of sixty');
      assert.deepEqual([top.row('sixty').file, top.row('sixty').line], [program('split.cjs'), lineOf(program('split.cjs'), 'function sixty')]);
    }
    assert.equal(record([node, program('stress.cjs')]).json('info').complete, true);
  });
}
