// `export --format otlp`, as protoc decodes it.
import assert from 'node:assert/strict';
import { assertNear, binary, fileWith, node, program, record, succeed } from './harness.mjs';
import { FILE, decodeProfiles, testWithSchema } from './otlp.mjs';

const exported = (...words) => decodeProfiles(succeed([binary, 'export', '--format', 'otlp', '-o', '-', ...words], { encoding: 'buffer' }).stdout, FILE);
const sumOf = (samples, matches) => samples.filter(matches).reduce((sum, sample) => sum + sample.value, 0);

testWithSchema('the OTLP export has the totals, stacks, threads and labels of the recording', () => {
  const began = Date.now();
  const recording = record([node, program('split.cjs')], { flags: ['--hz', '500', '--label', 'service.name=api', '--label', 'zone=Zürich, 1'] });
  const [{ attributes, profiles: { cpu, ...others } }, ...more] = exported(recording.file);
  assert.deepEqual([attributes, others, more], [{ 'service.name': 'api', zone: 'Zürich, 1' }, {}, []]);
  assert.deepEqual([cpu.unit, cpu.period, cpu.duration], ['nanoseconds', [2e6, 'cpu', 'nanoseconds'], recording.json('info').duration_ns]);
  assert.ok(cpu.time / 1e6 >= began - 1 && (cpu.time + cpu.duration) / 1e6 <= Date.now() + 1);

  const top = recording.top();
  assert.equal(cpu.total, top.total);
  for (const row of ['sixty', 'thirty', 'ten', 'exports.cpuMs'].map(top.row)) {
    const isRow = (frame) => frame.name === row.name && frame.file === row.file && frame.start === row.line;
    assert.equal(sumOf(cpu.samples, ({ stack }) => isRow(stack.at(-1))), row.self);
    assert.equal(sumOf(cpu.samples, ({ stack }) => stack.some(isRow)), row.total);
  }
  const [line] = recording.top('--lines').rows;
  assert.equal(sumOf(cpu.samples, ({ stack }) => stack.at(-1).file === line.file && stack.at(-1).line === line.line), line.self);

  const stacks = {};
  for (const { stack, value } of cpu.samples) {
    const key = stack.map((frame) => frame.name.replaceAll(';', ':')).join(';');
    stacks[key] = (stacks[key] ?? 0) + value;
  }
  assert.deepEqual(stacks, Object.fromEntries(recording.stacks().map(({ names, ns }) => [names.join(';'), ns])));

  const { pid } = recording.json('info').processes[0];
  const isMain = ({ attributes: own }) => own['thread.name'] === 'main' && own['thread.id'] === pid && own['process.pid'] === pid;
  assert.equal(sumOf(cpu.samples, isMain), recording.top('--thread', 'main').total);
});

testWithSchema('allocations become profiles of their own, and files with other labels become other resources', () => {
  const script = 'class Order { id = 1 } globalThis.kept = []; for (let i = 0; i < 2e5; i++) kept.push(new Order());';
  const [east, west] = ['east', 'west'].map((zone) => record([node, '-e', script], { flags: ['--wall', '--allocs=16k', '--label', `zone=${zone}`] }));
  const resources = exported(east.file, west.file);
  assert.deepEqual(resources.map((each) => each.attributes), [{ zone: 'east' }, { zone: 'west' }]);
  assert.equal(new Set(resources.flatMap((each) => Object.values(each.profiles).map((profile) => profile.id))).size, 10);
  [east, west].forEach((recording, i) => {
    const { wall, ...objects } = resources[i].profiles;
    assert.equal(wall.total, recording.top().total);
    assert.deepEqual(Object.keys(objects), ['alloc_objects', 'alloc_space', 'inuse_objects', 'inuse_space']);
    for (const [name, profile] of Object.entries(objects)) assertNear(profile.total, recording.top('--sample-index', name).total, 2, name);
    assertNear(sumOf(objects.alloc_objects.samples, (sample) => sample.attributes.type === 'Order'), 2e5, 6e4, 'the number of orders');
  });
});

testWithSchema('an import and a selection without samples give valid OTLP too', () => {
  const [{ profiles: { samples } }] = exported(fileWith('main;a "b" é 3\nmain 4\n'));
  assert.deepEqual(samples.samples.map(({ stack, value }) => [stack.map((frame) => frame.name), value]).sort(), [[['main'], 4], [['main', 'a "b" é'], 3]].sort());
  const recording = record([node, '-e', '0']);
  assert.equal(exported(recording.file, '--from', '1000')[0].profiles.cpu.total, 0);
});
