// Other tools' files: those that the real tools write, our own exports, and the public corpus where it is at hand.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { assertAtLeast, assertNear, binary, fileWith, node, program, record, Recording, root, run, scratch, succeed } from './harness.mjs';

const corpus = path.join(root, '../shared/corpus');

test('totals equal those of the corpus', { skip: !fs.existsSync(corpus) && 'there is no corpus beside the checkout' }, () => {
  const rows = fs.readFileSync(path.join(corpus, 'expected.tsv'), 'utf8').trim().split('\n').slice(1).map((line) => line.split('\t'));
  assertAtLeast(rows.length, 20);
  for (const [name, total, tops, self] of rows) {
    const file = new Recording(path.join(corpus, name));
    const [kind] = name.split('/');
    let found;
    if (kind === 'perfmap' || kind === 'jitdump') {
      const { loads, rows: [first] } = file.json('jit');
      found = [loads, first.name, first.largest_bytes];
    } else if (kind === 'heapsnapshot') {
      const heap = file.json('heap');
      const own = [...heap.rows, ...heap.unreachable].filter(({ type }) => type === tops);
      found = [heap.total, own[0].type, own.reduce((sum, row) => sum + row.self, 0)];
    } else if (['chrome', 'firefox', 'speedscope', 'perfscript'].includes(kind)) {
      // Their own tools tell functions apart by name alone, and nameless code by its address.
      const top = file.top(...(kind === 'chrome' ? ['--sample-index', 'samples'] : []));
      const [first] = tops.split(' | ');
      found = [top.total, first, top.sum('self', (row) => row.name.replace(/^\[unknown.*/, '[unknown]') === first)];
    } else {
      const top = file.top(...(kind === 'pprof' ? ['--sample-index', '0'] : []));
      found = [top.total, top.rows[0].name, top.rows[0].self];
    }
    assert.deepEqual([found[0], tops.split(' | ').includes(found[1]), found[2]], [Number(total), true, Number(self)], `${name}: ${found}`);
  }
});

const folder = scratch();
succeed([node, '--no-turbo-inlining', '--no-maglev-inlining', '--cpu-prof', '--cpu-prof-name=cpu', '--heap-prof', '--heap-prof-name=heap', '--perf-prof', program('split.cjs'), '4'], { cwd: folder });
const [cpuprofile, heapprofile] = ['cpu', 'heap'].map((name) => new Recording(path.join(folder, name)));

test("Node's own .cpuprofile gives its samples, its time and its lines", () => {
  const { samples, timeDeltas, startTime, endTime } = JSON.parse(fs.readFileSync(cpuprofile.file));
  const top = cpuprofile.top();
  assert.deepEqual([top.unit, top.total, top.samples], ['count', samples.length, samples.length]);
  assert.deepEqual([top.rows[0].name, top.rows[0].file, top.rows[0].line], ['sixty', program('split.cjs'), 5]);
  assertNear(cpuprofile.top('--sample-index', 'wall').total / 1000, endTime - startTime - timeDeltas[0], 2000);
  const lines = cpuprofile.top('--lines').rows.filter(({ name }) => name === 'sixty');
  assert.equal(lines[0].line, 7);
  assert.match(cpuprofile.text('top'), /samples; the recording lasts[^]*own +samples .*\n.*sixty/);
});

test("Node's own .heapprofile gives its bytes to top and to allocs", () => {
  const sizeOf = ({ selfSize, children }) => children.reduce((sum, child) => sum + sizeOf(child), selfSize);
  const bytes = sizeOf(JSON.parse(fs.readFileSync(heapprofile.file)).head);
  assert.deepEqual([heapprofile.top().unit, heapprofile.top().total], ['bytes', bytes]);
  const old = new Recording(fileWith('{"head":{"functionName":"(root)","selfSize":0,"children":[{"functionName":"f","url":"a.js","lineNumber":3,"selfSize":4096}]}}'));
  const { rows: [row], count } = old.json('allocs');
  assert.deepEqual([row.name, row.line, row.bytes, count], ['f', 3, 4096, null]);
});

test("Node's own jitdump gives its code, with lines", () => {
  const dump = new Recording(path.join(folder, fs.readdirSync(folder).find((name) => name.endsWith('.dump'))));
  const { loads, rows } = dump.json('jit');
  assertAtLeast(loads, 1000);
  assert.ok(rows.some(({ name, line }) => name.includes('sixty') && line >= 5 && line <= 9));
  assert.equal(new Recording(fileWith(dump.text('export', '--format', 'perf-map', '-o', '-'))).json('jit').rows[0].largest_bytes, rows[0].largest_bytes);
});

const recording = record([node, '--expose-gc', program('objects.cjs'), 'lives'], { flags: ['--allocs=4k'] });
const bytesOf = (source, format) => succeed([binary, 'export', source.file, '--format', format, '-o', '-'], { encoding: 'buffer' }).stdout;

test('our exports come back with the totals that they had, also through gzip and standard input', () => {
  const top = recording.top();
  for (const [format, flags, tolerance] of [['pprof', [], 0], ['collapsed', [], 0], ['cpuprofile', ['--sample-index', 'wall'], 1000], ['chrome', [], 1000], ['speedscope', [], 0], ['firefox', [], 0]]) {
    const bytes = bytesOf(recording, format);
    const back = new Recording(fileWith(bytes)).top(...flags);
    assertNear(back.total, top.total, tolerance, format);
    assertNear(back.row('make').total, top.row('make').total, tolerance * top.samples, format);
    const input = format === 'pprof' ? zlib.gunzipSync(bytes) : zlib.gzipSync(bytes);
    assert.deepEqual(JSON.parse(succeed([binary, 'top', '-', '--json', ...flags], { input }).stdout).rows, back.rows);
  }
  assert.equal(JSON.parse(succeed([binary, 'top', '-', '--json'], { input: zlib.gzipSync(fs.readFileSync(recording.file)) }).stdout).total, top.total);
});

test('a pprof file keeps its threads and its allocations', () => {
  const back = new Recording(fileWith(bytesOf(recording, 'pprof')));
  assert.equal(back.top('--thread', 'main').total, recording.top('--thread', 'main').total);
  assert.equal(back.top().samples, recording.top().samples);
  assertNear(back.top('--sample-index', 'inuse_space').total, recording.top('--sample-index', '5').total, 1);
  const immortal = (source) => source.json('allocs', '--by', 'type').rows.find(({ type }) => type === 'Immortal');
  for (const key of ['count', 'bytes']) assertNear(immortal(back)[key], immortal(recording)[key], 20, key);
});

test('the exports for viewers keep their threads, collections and allocations', () => {
  const threadsOf = (source) => source.top().threads.map(({ pid, tid, name }) => `${pid} ${tid} ${name}`).sort();
  const pausesOf = (source) => source.json('gc').rows.map(({ kind, reason, duration_ns }) => [kind, reason, duration_ns]);
  const immortal = (source) => source.json('allocs', '--by', 'type').rows.find(({ type }) => type === 'Immortal').bytes;
  for (const format of ['chrome', 'firefox', 'speedscope']) {
    const back = new Recording(fileWith(bytesOf(recording, format)));
    assert.deepEqual(threadsOf(back), threadsOf(recording), format);
    if (format !== 'speedscope') assert.deepEqual(pausesOf(back), pausesOf(recording), format);
    if (format !== 'chrome') assertNear(immortal(back), immortal(recording), immortal(recording) / 1000, format);
  }
});

test('each import can be written in each format with samples', () => {
  const fractions = new Recording(fileWith('a;b 1.5\na 0.25\n'));
  assert.deepEqual([fractions.top().total, fractions.stacks().map(({ ns }) => ns)], [1.75, [0.25, 1.5]]);
  for (const source of [cpuprofile, new Recording(fileWith('a;b 3\na 1\n')), fractions]) {
    const { total } = source.top(...(source === cpuprofile ? ['--sample-index', 'wall'] : []));
    assertNear(JSON.parse(bytesOf(source, 'speedscope')).profiles[0].endValue, total, 1e-6);
    assert.equal(new Recording(fileWith(bytesOf(source, 'pprof'))).top().total, source === fractions ? 1_750_000 : total);
    for (const format of ['firefox', 'chrome', 'cpuprofile', 'svg']) assert.match(`${bytesOf(source, format)}`, /"b"|>b \(|sixty/, format);
  }
});

test('odd file names make no difference, and several files add up', () => {
  const cwd = scratch();
  const names = ['[a,b]', 'two words.jitscope', 'stacks.cpuprofile', '日本.gz', 'a,b;c', '-dash'];
  for (const name of names) fs.writeFileSync(path.join(cwd, name), 'main;work 7\n');
  for (const name of names) assert.equal(JSON.parse(succeed([binary, 'top', '--json', '--', name], { cwd }).stdout).total, 7, name);
  assert.equal(JSON.parse(succeed([binary, 'top', '--json', '--', ...names], { cwd }).stdout).rows[0].self, 7 * names.length);
});

test('what a file cannot answer gets exit status 1 and the cause', () => {
  const stacks = fileWith('a;b 3\n');
  const cases = [
    [['top', stacks, '--from', '1'], /collapsed file has none/],
    [['top', stacks, '--sample-index', 'cpu'], /it has, from 0: samples/],
    [['top', stacks, recording.file], /cannot be added up/],
    [['top', fileWith('7f001000 40 main\n')], /has code but no samples; see `jitscope jit`/],
    [['gc', stacks], /has no collections/],
    [['jit', stacks], /has no compiles/],
    [['calls', stacks], /record --calls/],
    [['lifetimes', fileWith(bytesOf(recording, 'pprof'))], /has no deaths/],
    [['top', fileWith(zlib.gzipSync('a;b 3\n'.repeat(100)).subarray(0, -9))], /is cut/],
  ];
  for (const [args, cause] of cases) {
    const { status, stderr } = run([binary, ...args]);
    assert.equal(status, 1, args.join(' '));
    assert.match(stderr, cause);
  }
});
