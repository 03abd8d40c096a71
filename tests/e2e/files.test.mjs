// The recorder's output file, and files of other tools that are easy to misread.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertCalls, binary, fileWith, host, node, onPath, program, record, Recording, recordServer, run, scratch, succeed, testEachNode, testWith, tool } from './harness.mjs';

test('a run that records nothing fails, and a gate after it cannot pass on the earlier file', () => {
  const recording = record([node, '-e', '0']);
  const base = fileWith(fs.readFileSync(recording.file));
  assert.match(record(['sh', '-c', 'true'], { recording, status: 125 }).stderr, /nothing was recorded[^]*the earlier recording is .*test\.jitscope\.old/);
  assert.deepEqual(fs.readFileSync(`${recording.file}.old`), fs.readFileSync(base));
  const gate = run([binary, 'diff', base, recording.file, '--fail-above', '5']);
  assert.match(gate.stderr, /test\.jitscope has no samples/);
  assert.equal(gate.status, 1);
  record(['sh', '-c', 'true'], { flags: ['--rotate', '1'], status: 125 });
  record(['sh', '-c', 'exit 3'], { status: 3 });
});

for (const flags of [[], ['--rotate', '100ms']]) {
  test(`a second recorder on one output is refused before its command starts${flags.length > 0 ? ', in a series too' : ''}`, async (context) => {
    const server = await recordServer(context, { flags });
    await server.work('busy', 150);
    const link = path.join(scratch(), 'link');
    fs.symlinkSync(path.dirname(server.file), link);
    for (const [file, cwd] of [[server.file], ['test.jitscope', link], [path.join(link, 'test.jitscope')]]) {
      const second = record(['echo', 'ran'], { flags, cwd, recording: new Recording(file), status: 125 });
      assert.deepEqual([second.stdout, /another `jitscope record` is writing/.test(second.stderr)], ['', true]);
    }
    record([node, '-e', '0'], { flags, recording: new Recording(path.join(link, 'other.jitscope')) });

    // The name is free again however the first ends, and although its program lives on.
    process.kill(server.recorder.pid, 'SIGKILL');
    await new Promise((resolve) => server.recorder.once('exit', resolve));
    record([node, '-e', '0'], { flags, recording: new Recording(server.file) });
    await server.finish();
  });
}

test('recorders may share /dev/null', async (context) => {
  const server = await recordServer(context, { recording: new Recording('/dev/null') });
  record([node, '-e', '0'], { recording: new Recording('/dev/null') });
  assert.equal(await server.finish(), 0);
});

test('files that real tools write and jitscope does not read are named', () => {
  const cwd = scratch();
  const source = new Recording(fileWith('main;work 3\n'));
  source.text('export', '--format', 'svg', '-o', path.join(cwd, 'svg'));
  succeed([node, '--prof', '--no-logfile-per-isolate', '--logfile=log', '-e', '0'], { cwd });
  succeed(['tar', 'czf', 'archive', 'svg'], { cwd });
  const kinds = { svg: /a picture/, log: /`node --prof`.*--cpu-prof/, archive: /a tar archive/, [binary]: /a program/ };
  for (const [file, kind] of Object.entries(kinds)) {
    const { status, stderr } = run([binary, 'top', file], { cwd });
    assert.match(stderr, kind);
    assert.equal(status, 1);
  }
});

/** The code in a jitdump, with the lines that come before it. Each name must be free of zeros. */
function codeIn(dump) {
  const all = [];
  for (let at = 40, lines = []; at < dump.length; at += dump.readUInt32LE(at + 4)) {
    const textAt = (start) => dump.toString('latin1', start, dump.indexOf(0, start));
    if (dump.readUInt32LE(at) === 0) all.push({ name: textAt(at + 56), lines: lines.splice(0) });
    if (dump.readUInt32LE(at) !== 2) continue;
    for (let entry = at + 32; lines.length < dump.readUInt32LE(at + 24); entry += 17 + lines.at(-1).file.length) {
      lines.push({ offset: Number(dump.readBigUInt64LE(entry) - dump.readBigUInt64LE(at + 16)), line: dump.readUInt32LE(entry + 8), file: textAt(entry + 16) });
    }
  }
  return all;
}

testEachNode("the lines of V8's jitdump are where V8's own log has them", (runtime) => {
  const cwd = scratch();
  const script = program('split.cjs');
  succeed([runtime, '--perf-prof', '--log-code', '--log-source-position', '--log-source-code', '--no-logfile-per-isolate', '--logfile=log', '--no-concurrent-recompilation', script, '1'], { cwd });
  const dump = new Recording(path.join(cwd, fs.readdirSync(cwd).find((name) => name.endsWith('.dump'))));
  const code = codeIn(succeed([binary, 'export', dump.file, '--format', 'jitdump', '-o', '-'], { encoding: 'buffer' }).stdout);

  // The log has a table for each piece of code: C, an offset in the code, O, and an offset in the script.
  const source = fs.readFileSync(script, 'utf8');
  const tables = fs.readFileSync(path.join(cwd, 'log'), 'utf8').matchAll(/^code-creation,.*,sixty .*,o?\*'?\n(?:script-source.*\n)?code-source-info,(?:[^,]*,){4}([^,]*)/gm);
  const expected = [...tables].map(([, table]) => [...table.matchAll(/C(\d+)O(\d+)/g)]
    .map(([, offset, position]) => ({ offset: Number(offset), line: source.slice(0, position).split('\n').length, file: script }))
    .filter(({ line }, i, all) => line !== all[i - 1]?.line));
  assertAtLeast(expected.length, 1);
  assert.deepEqual(code.filter(({ name }) => /\*'?sixty /.test(name)).map(({ lines }) => lines.slice(0, -1)), expected);
  assert.deepEqual(code.find(({ name }) => name.includes('^sixty ')).lines.map(({ line }) => line), [6, 0, 0]);
});

const go = tool('go', 'go') ?? onPath('go');

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >> 7)]);
const field = (tag, value) => (Array.isArray(value) ? [tag * 8 + 2, ...varint(value.length), ...value] : [tag * 8, ...varint(value)]);

/** Each stack is a list of locations, and each of those a list of names. Both start with the outermost. */
function pprofWith(stacks, drop, keep) {
  const strings = ['', 'samples', 'count', drop, keep, ...new Set(stacks.flat(2))];
  const locations = stacks.flat();
  return Buffer.from([
    field(1, [...field(1, 1), ...field(2, 2)]),
    ...stacks.map((stack, i) => field(2, [...stack.toReversed().flatMap((each) => field(1, locations.indexOf(each) + 1)), ...field(2, i + 1)])),
    ...locations.map((names, i) => field(4, [...field(1, i + 1), ...names.toReversed().flatMap((name) => field(4, field(1, strings.indexOf(name, 5))))])),
    ...strings.slice(5).map((_, i) => field(5, [...field(1, i + 5), ...field(2, i + 5)])),
    ...strings.map((text) => field(6, [...Buffer.from(text)])),
    field(7, 3),
    field(8, 4),
  ].flat());
}

testWith(go, 'Go', "a pprof file's drop_frames and keep_frames give the stacks of go tool pprof", () => {
  const names = ['main', 'work', 'parse', 'mallocs', 'malloc', '.malloc', 'tc_new(int)', 'tc_kept', 'a::(anonymous namespace)::hook(int)', 'Hook::operator()(int)'];
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const stacks = Array.from({ length: 200 }, () => some(4, () => some(2, () => names[below(names.length)])));
  const file = fileWith(pprofWith(stacks, 'malloc|tc_\\w*|a::\\(anonymous namespace\\)::hook|Hook::operator\\(\\)', 'tc_kept'));
  const traces = succeed([go, 'tool', 'pprof', '-traces', '-symbolize=none', file], { env: { CGO_ENABLED: '0', GOROOT: undefined }, timeout: 900_000 }).stdout;
  const expected = {};
  for (const trace of traces.split(/^-+\+-+\n/m).slice(1, -1)) {
    const stack = trace.trimEnd().split('\n').map((line) => line.slice(13).replace(' (inline)', '')).reverse().join(';');
    expected[stack] = (expected[stack] ?? 0) + parseInt(trace);
  }
  assertAtLeast(Object.keys(expected).length, 50);
  assert.deepEqual(Object.fromEntries(new Recording(file).stacks().map(({ names: frames, ns }) => [frames.join(';'), ns])), expected);
  assert.match(succeed([binary, 'top', fileWith(pprofWith(stacks, '(', ''))]).stderr, /drop_frames or keep_frames is not valid/);
});

test("a jitdump's unwinding records lead through code without a frame pointer, also when sampling starts late", () => {
  const cwd = scratch();
  for (const flags of [[], ['--delay', '200ms']]) {
    const stacks = record([host('frameless_jit')], { cwd, flags }).stacks();
    for (const name of ['small', 'large']) assertCalls(stacks, '_start', 'main', 'run', name);
  }
});
