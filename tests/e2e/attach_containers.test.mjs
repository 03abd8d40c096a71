// From the host into a container: other namespaces, another user, a read-only root, and no jitscope inside.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attach, containerWith, detached, recordWork, startInContainer } from './attach_harness.mjs';
import { assertAtLeast, binary, fileWith, host, node, succeed } from './harness.mjs';

const isRoot = process.getuid() === 0;
const asRoot = { skip: !isRoot && 'only root can run a program as another user' };
const namesIn = (recording) => recording.top().rows.map(({ name }) => name);

test('a program in a container is named from the files in its own root, and its perf map from its own /tmp', async (context) => {
  const program = await startInContainer(context, containerWith(host('attach_target')), ['split', 'jit=1', 'answer']);
  assert.equal(await program.ask(), 'ok');
  for (let turn = 0; turn < 2; ++turn) {
    const recording = await recordWork(program.pid, 0.3);
    const top = recording.top();
    assertAtLeast(top.sum('self', ({ name }) => ['sixty', 'thirty', 'ten', 'generated'].includes(name)) / top.total, 0.9);
    assert.deepEqual([top.row('sixty').file, top.row('generated').kind, recording.json('info').warnings], ['/app/program', 'managed', []]);
  }
  assert.equal(await program.ask(), 'ok');
});

test('timers take over where the filter of a container refuses perf events, or kills for them', asRoot, async (context) => {
  for (const filter of ['refuse=298', 'kill-for=298']) {
    const program = await startInContainer(context, containerWith(host('attach_target')), [filter, 'split', 'answer']);
    const recording = await recordWork(program.pid, 0.2, ['--wall']);
    assert.match(recording.stderr, /CPU timers took over/);
    recording.top().row('sixty');
    assert.equal(await program.ask(), 'ok');
  }
});

test('a container that lacks libm is told so, and left without our library', async (context) => {
  const container = containerWith(host('attach_target'));
  succeed(['find', container, '-name', 'libm.so.6', '-delete']);
  const program = await startInContainer(context, container, ['answer']);
  assert.match((await attach(program.pid, [], { status: 125 })).stderr, /cannot load our library.*libm\.so\.6/);
  await detached(program.pid);
  assert.equal(await program.ask(), 'ok');
});

const secretMap = '10000000 b secret\n';

test("a perf map is not read through a link to the host, from a FIFO, or with root's rights", asRoot, async (context) => {
  const program = await startInContainer(context, containerWith(host('attach_target')), ['jit=0', 'answer']);
  const map = `/proc/${program.pid}/root/tmp/perf-1.map`;
  const isNamed = async (prepare) => {
    fs.rmSync(map, { force: true });
    prepare();
    return namesIn(await recordWork(program.pid, 0.1)).includes('secret');
  };
  assert.equal(await isNamed(() => fs.writeFileSync(map, secretMap, { mode: 0o644 })), true);
  assert.equal(await isNamed(() => fs.writeFileSync(map, secretMap, { mode: 0o640 })), false);
  assert.equal(await isNamed(() => fs.symlinkSync(fileWith(secretMap), map)), false);
  assert.equal(await isNamed(() => succeed(['mkfifo', '-m', '666', map])), false);
});

test("a debug link is followed only inside the container, and with the program's rights", asRoot, async (context) => {
  const stripped = fileWith(fs.readFileSync(host('attach_target')), 'program');
  const debug = `${stripped}.debug`;
  succeed(['objcopy', '--only-keep-debug', stripped, debug]);
  succeed(['objcopy', '--strip-all', `--add-gnu-debuglink=${debug}`, stripped]);
  const container = containerWith(stripped, host('attach_target'));
  const program = await startInContainer(context, container, ['split', 'answer']);
  const inside = path.join(container, 'app/program.debug');
  const isNamed = async (prepare) => {
    fs.rmSync(inside, { force: true });
    prepare();
    return namesIn(await recordWork(program.pid, 0.1)).includes('sixty');
  };
  const copyWithMode = (mode) => () => fs.writeFileSync(inside, fs.readFileSync(debug), { mode });
  assert.equal(await isNamed(copyWithMode(0o644)), true);
  assert.equal(await isNamed(copyWithMode(0o640)), false);
  for (const prefix of ['', '../../../../../../..', `/proc/${process.pid}/root`]) assert.equal(await isNamed(() => fs.symlinkSync(prefix + debug, inside)), false, prefix);
  assert.equal(await isNamed(() => succeed(['mkfifo', '-m', '666', inside])), false);
});

test("Node in a container gets its source maps and a heap snapshot, and no map that it could not read itself", asRoot, async (context) => {
  const container = containerWith(node);
  const mapOf = (source) => JSON.stringify({ version: 3, sources: [source], names: [], mappings: 'AAAA' });
  const maps = { open: '/app/open.map', closed: '/app/closed.map', linked: '/app/linked.map', outside: fileWith(mapOf('outside.ts')), piped: '/app/piped.map', own: '/proc/self/maps' };
  fs.writeFileSync(container + maps.open, mapOf('open.ts'), { mode: 0o644 });
  fs.writeFileSync(container + maps.closed, mapOf('closed.ts'), { mode: 0o640 });
  fs.symlinkSync(maps.outside, container + maps.linked);
  succeed(['mkfifo', '-m', '666', container + maps.piped]);
  for (const [name, map] of Object.entries(maps)) {
    fs.writeFileSync(`${container}/app/${name}.cjs`, `exports.run = function ${name}() { let sum = 0; for (let i = 0; i < 1e6; i++) sum ^= i * 7; return sum; };\n//# sourceMappingURL=${encodeURI(map)}\n`);
  }
  const script = `class Held {} globalThis.held = Array.from({ length: 1000 }, () => new Held());
    const parts = ${JSON.stringify(Object.keys(maps))}.map((name) => require('/app/' + name + '.cjs'));
    setInterval(() => parts.forEach((part) => part.run())); console.log('ready')`;
  const program = await startInContainer(context, container, ['--no-turbo-inlining', '-e', script]);
  const recording = await recordWork(program.pid, 0.6);
  const files = new Set(recording.top().rows.map(({ file }) => file).filter((file) => /\.(ts|cjs)$/.test(file)));
  assert.deepEqual([...files].sort(), ['closed.cjs', 'linked.cjs', 'open.ts', 'outside.cjs', 'own.cjs', 'piped.cjs'].map((name) => `/app/${name}`));
  assert.match(recording.stderr, /closed.map: Permission denied/);

  succeed([binary, 'snapshot', `${program.pid}`, '-o', recording.file]);
  assert.equal(recording.json('heap').rows.find(({ type }) => type === 'Held').count, 1000);
});
