import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assembly, assertAtLeast, assertCalls, assertNear, assertSplit, fullTestWith, host, lineOf, monos, onPath, program, record, scratch, shareOf, succeed, testEachMono, testWith, tool } from './harness.mjs';

const SPLIT = ['Split.Sixty', 'Split.Thirty', 'Split.Ten'];
const hasMono = onPath('mono') && onPath('mcs');

function assertLines(recording) {
  const source = program('mono/Split.cs');
  const [hottest] = recording.top('--lines').rows;
  assert.deepEqual([hottest.name, hottest.file, hottest.line], ['Split.Sixty', source, lineOf(source, 'hot in Sixty')]);
  assertNear(recording.top().row('Split.Ten').line, lineOf(source, 'long Ten('), 1, 'the first line');
}

testEachMono('a 60/30/10 split is within 3 points, with lines from an mdb', (mono) => {
  const recording = record([mono, assembly('Split')]);
  assertSplit(recording, SPLIT);
  assertLines(recording);
  const info = recording.json('info');
  assert.deepEqual([info.complete, info.processes[0].runtime, info.warnings], [true, 'mono', []]);
  assert.equal(recording.json('jit').rows.find((row) => row.name === 'Split.Sixty').tiers.jit, 1);
});

const mono612 = tool('mono', 'mono');
const roslyn = [mono612, path.join(mono612 ?? '', '../../lib/mono/4.5/csc.exe'), '-nologo', '-debug:portable'];
for (const { label, path: mono } of monos) {
  testWith(mono && mono612, 'Mono 6.12', `lines come from a portable PDB, on ${label}`, () => assertLines(record([mono, assembly('Split', roslyn), '2'])));
}

testEachMono('an image that was compiled ahead of time has its names and lines', (mono) => {
  const file = assembly('Split');
  succeed([mono, '--aot', file]);
  const recording = record([mono, file]);
  assertSplit(recording, SPLIT);
  assertLines(recording);
  assertAtLeast(recording.top().tiers.aot / recording.top().total, 0.9, 'the share of AOT code');
});

testWith(hasMono, 'Mono', 'a symbol file of another build is not used, and the reason is given', () => {
  const file = assembly('Split');
  fs.copyFileSync(`${assembly('Shapes')}.mdb`, `${file}.mdb`);
  const recording = record(['mono', file, '1']);
  assert.equal(recording.stdout, '');
  assert.match(recording.stderr, /Split\.exe\.mdb is from another build/);
  const { file: source, line } = recording.top().row('Split.Sixty');
  assert.deepEqual([source, line], [file, 0]);
});

for (const [where, args] of [['that are freed', []], ['in domains that are unloaded', ['domains']]]) {
  testEachMono(`dynamic methods ${where} share addresses, and each gets its own samples`, (mono) => {
    const recording = record([mono, assembly('Reuse'), ...args]);
    const names = recording.stdout.trim().split('\n');
    const top = recording.top();
    const share = (number) => top.sum('self', (row) => row.name === names[number]) / (number % 3 === 0 ? 90e6 : 30e6);
    // A new thread's first milliseconds are not sampled, and a stalled CPU can add to any one method.
    const shares = names.map((_, number) => share(number)).sort((a, b) => a - b);
    assertAtLeast(shares[1], 0.4, 'the second smallest share of its own time that a method got');
    assertNear(shares[names.length / 2], 0.9, 0.25, 'the median share');
    assert.ok(shares.at(-2) < 1.5, `${shares}`);

    const loads = fs.readFileSync(exportPerfMap(recording), 'utf8');
    assert.ok(names.filter((name) => loads.includes(` ${name}\n`)).length <= names.length / 2, 'most addresses were reused');
  });
}

// A perf map can name each address only once.
function exportPerfMap(recording) {
  const file = `${recording.file}.map`;
  recording.text('export', '--format', 'perf-map', '-o', file);
  return file;
}

testEachMono('every kind of method has its name and a whole stack, and traces are unchanged', (mono) => {
  const file = assembly('Shapes');
  const recording = record([mono, file]);
  assert.equal(recording.stdout, succeed([mono, file]).stdout);
  const stacks = recording.stacks();
  assertCalls(stacks, '_start', 'Zoo.Shapes.Main', 'Zoo.Cage.Door.Open');
  assertCalls(stacks, '_start', 'Zoo.Shapes.Main', 'Zoo.Shapes.LargeFrame', 'Zoo.Shapes.Touch');
  assertCalls(stacks, '_start', 'Zoo.Shapes.Main', 'Zoo.Shapes.Iterate');
  assertCalls(stacks, '_start', 'Zoo.Shapes.Main', 'Zoo.Shapes.InFinally');
  assertCalls(stacks, '_start', 'Zoo.Shapes.Main', '(wrapper managed-to-native) Zoo.Shapes.qsort', 'qsort_r', 'Zoo.Shapes.CalledBack');
  assertCalls(recording.stacks('--thread', 'Thread Pool'), 'start_thread', 'Zoo.Shapes.Await', 'Zoo.Shapes.Spin');
  assertCalls(recording.stacks('--thread', 'a worker with a long name'), 'start_thread', `Zoo.Shapes.Main.(anonymous) Shapes.cs:${lineOf(program('mono/Shapes.cs'), 'new Thread')}`, 'Zoo.Shapes.Spin');

  const kinds = recording.json('gc').rows.map((row) => row.kind);
  assert.deepEqual(kinds.slice(0, 5), ['minor', 'minor', 'minor', 'major', 'major']);
});

for (const flag of ['--allocs=all', '--exact-lifetimes']) {
  testEachMono(`a method that runs before its compiling thread goes on has its name and callers, with ${flag}`, (mono) => {
    const recording = record([mono, '--profile=slow', assembly('Race')], { flags: [flag], cwd: scratch(), env: { LD_LIBRARY_PATH: host('') } });
    assertAtLeast(recording.top().row('Race.LateSpin').self, 200e6, 'the time of LateSpin');
    assertCalls(recording.stacks(), '_start', 'Race.Main', 'Race.WhileCompiled', 'Race.Spin', 'Burn.For', 'Race.LateSpin');
    const rows = recording.json('allocs', '--by', 'stack', '--type', '^Small$').rows;
    assert.deepEqual(
      rows.map(({ count, line, stack }) => [count, line, stack.map(({ name }) => name)]),
      [[5000, lineOf(program('mono/Race.cs'), 'line of small'), ['Race.LateMake', 'Race.Make', 'Race.WhileCompiled', 'Race.Main']]],
    );
    const jit = recording.json('jit');
    assert.deepEqual([jit.evictions, jit.rows.find((row) => row.name === 'Race.LateMake').loads], [0, 1]);
  });
}

testEachMono('--wall gives a sleeping method its time', (mono) => {
  const stacks = record([mono, assembly('Shapes')], { flags: ['--wall'] }).stacks('--thread', 'main');
  const asleep = stacks.filter(({ names }) => names.includes('System.Threading.Thread.Sleep'));
  assertAtLeast(asleep.reduce((sum, { ns }) => sum + ns, 0), 250e6, 'the time asleep');
  assertAtLeast(shareOf(asleep, (names) => names[0] === '_start' && names.includes('Zoo.Shapes.Main')), 0.9, 'the share of whole stacks');
});

testWith(hasMono, 'Mono', "the user's settings, --debug and Mono's own profiler still work", () => {
  const file = assembly('Shapes');
  const log = `${file}.mlpd`;
  const env = { MONO_ENV_OPTIONS: `--debug "--profile=log:sample,output=${log}"` };
  const recording = record(['mono', file], { env });
  assert.match(recording.stdout, /Shapes\.cs:\d+/);
  assertAtLeast(fs.statSync(log).size, 1000, "the size of Mono's log");
  assert.equal(recording.top().rows[0].name, 'Zoo.Shapes.Spin');
});

testWith(hasMono, 'Mono', "Mono's interpreter runs unharmed", () => {
  const recording = record(['mono', '--interpreter', assembly('Split'), '1']);
  assertAtLeast(recording.top().samples, 50, 'samples');
});

fullTestWith(hasMono && tool('mono5', 'mono'), 'Mono 5', 'a Mono that we do not know has all but hot lines, and says so', () => {
  const recording = record([tool('mono5', 'mono'), assembly('Split')]);
  assertSplit(recording, SPLIT);
  assert.match(recording.stderr, /Mono 5\.\S+ is not a version that we know/);
});
