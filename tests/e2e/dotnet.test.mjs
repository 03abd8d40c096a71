// What is particular to .NET.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { attach, cycle, recordWork, startTarget } from './attach_harness.mjs';
import { dotnetOf, dotnetProgram, dotnets, testEachDotnet } from './dotnet.mjs';
import { assertAtLeast, assertCalls, assertNear, fullTestWith, host, lineOf, program, record, run, scratch, shareOf, succeed, testsAll } from './harness.mjs';
import { assertKnownCalls, countOf } from './known_answers.mjs';

const source = program('dotnet/Kinds.cs');
const kinds = (dotnet, kind) => [dotnet, dotnetProgram(dotnet, 'dotnet/Kinds'), kind];
const warningsOf = (recording) => recording.json('info').warnings;
const ownStderr = ({ stderr }) => stderr.replace(/^jitscope: [^]*/m, '');

function assertTier(recording, name, tier) {
  const { tiers, total } = recording.top('--focus', name);
  assertAtLeast(tiers[tier] / total, 0.7, `the share of ${tier} in ${name}`);
}

function assertHotLine(recording) {
  const { file, line } = recording.top('--lines').row('Kinds.Spin');
  assert.deepEqual([file, line], [source, lineOf(source, 'hot in Spin')]);
}

/** A copy of the compiled program, which a test may change. */
function copyOfKinds(dotnet) {
  const folder = scratch();
  fs.cpSync(path.dirname(dotnetProgram(dotnet, 'dotnet/Kinds')), folder, { recursive: true });
  return folder;
}

function hostOfKinds(dotnet, kind) {
  const bytes = fs.readFileSync(fs.globSync(path.join(dotnet, '../packs/Microsoft.NETCore.App.Host.*/*/runtimes/*/native', kind))[0]);
  // The SDK writes the name of the assembly over this hash.
  bytes.write('Kinds.dll\0', bytes.indexOf('c3ab8ff13720e8ad9047dd39466b3c8974e592c2'));
  const file = path.join(copyOfKinds(dotnet), 'Kinds');
  fs.writeFileSync(file, bytes, { mode: 0o755 });
  return file;
}

testEachDotnet('each kind of method has the name that its author wrote, in one stack with native code', (dotnet) => {
  const recording = record([dotnet, dotnetProgram(dotnet, 'mono/Shapes')], { flags: ['--wall'] });
  const stacks = recording.stacks();
  for (const name of ['Cage.Door.Open', 'Shapes.LargeFrame', 'Shapes.Iterate', 'Shapes.InFinally']) assertCalls(stacks, 'coreclr_execute_assembly', 'Zoo.Shapes.Main', `Zoo.${name}`);
  assertCalls(stacks, 'Zoo.Shapes.Main', 'qsort_r', 'Zoo.Shapes.CalledBack');
  assertCalls(stacks.filter(({ names }) => names.includes('Burn.For')), 'start_thread', 'System.Threading.ThreadPoolWorkQueue.Dispatch', 'Zoo.Shapes.Await');
  assertCalls(stacks, 'Zoo.Shapes.Main', 'Zoo.Shapes.Sleeps');
  assertAtLeast(recording.top().row('Zoo.Shapes.Sleeps').total, 250e6);
  assertAtLeast(recording.top('--thread', 'a worker with a long name').row('Zoo.Shapes.Main.(anonymous)').total, 80e6);
});

testEachDotnet('code has its tier, and compiles are counted', (dotnet) => {
  const recording = record(kinds(dotnet, 'tiers'));
  assertTier(recording, 'Kinds.LongLoop', 'osr');
  assertCalls(recording.stacks(), 'coreclr_execute_assembly', 'Kinds.Main', 'Kinds.LongLoop');
  assertCalls(recording.stacks(), 'Kinds.Main', 'Burn.For', 'Emitted');
  const { rows } = recording.json('jit', '--limit', '1000');
  assert.deepEqual(['Kinds.Main', 'Emitted'].map((name) => rows.find((row) => row.name === name).tiers), [{ tier0: 1 }, { fullopts: 1 }]);
  assertAtLeast(recording.top().tiers.compiler, 1, "the compiler's time");

  const precompiled = record(kinds(dotnet, 'precompiled'), { env: { DOTNET_TieredCompilation: '0' } });
  assertTier(precompiled, 'GenericArraySortHelper', 'readytorun');
  assertCalls(precompiled.stacks(), 'Kinds.Sort', 'System.Collections.Generic.GenericArraySortHelper.PickPivotAndPartition');
});

testEachDotnet('no caller is lost in a prologue, an epilogue or a stub', (dotnet) => {
  const stacks = record(kinds(dotnet, 'calls'), { flags: ['--hz', '5000'], env: { DOTNET_TieredCompilation: '0' } }).stacks().filter(({ names }) => names.some((name) => name.endsWith('.Step')));
  // Link and Jump take turns, and Jump's second call is a tail call.
  const isRight = (names) => /;Kinds.Main;Burn.For;(Kinds.Calls;)?Kinds.Link.Step(;(Kinds.Jump.Step;)?Kinds.Link.Step){0,5}(;Kinds.Jump.Step)?(;Kinds.Leaf.Step)?(;(?!Kinds)[^;]+)*$/.test(names.join(';'));
  assertAtLeast(shareOf(stacks, isRight), 0.999, 'the share of right stacks');
  assertAtLeast(shareOf(stacks, (names) => names.at(-1) === '[.NET stub]'), 0.01, 'the share of stubs');
});

testEachDotnet("a fault at a method's first instruction has that method and its caller", (dotnet) => {
  const stacks = record(kinds(dotnet, 'faults'), { env: { DOTNET_TieredCompilation: '0' } }).stacks();
  assertCalls(stacks, 'Burn.For', 'Kinds.Faults', 'Kinds.Fault');
  assertAtLeast(shareOf(stacks, (names) => names.includes('Kinds.Fault')), 0.3, 'the share of handling the faults');
});

testEachDotnet('lines come from an embedded PDB, and never from that of another build', (dotnet) => {
  const embedded = dotnetProgram(dotnet, 'dotnet/Kinds', ['-debug:embedded']);
  assertHotLine(record([dotnet, embedded, 'spin']));
  const folder = copyOfKinds(dotnet);
  fs.copyFileSync(dotnetProgram(dotnet, 'mono/Shapes').replace(/dll$/, 'pdb'), path.join(folder, 'Kinds.pdb'));
  const stale = record([dotnet, path.join(folder, 'Kinds.dll'), 'spin']);
  assert.match(stale.stderr, /Kinds\.pdb is from another build/);
  assert.equal(stale.top().row('Kinds.Spin').file, path.join(folder, 'Kinds.dll'));
});

testEachDotnet('code keeps its name while assemblies come and go', (dotnet) => {
  const recording = record(kinds(dotnet, 'unload'), { flags: ['--allocs=4k', '--heap'] });
  assertAtLeast(recording.top().sum('self', ({ name }) => name === 'Kinds.Spin'), 120e6);
  assertCalls(recording.stacks(), 'Kinds.Unload', 'Kinds.RunInOwnContext', 'Burn.For');
  assert.deepEqual(recording.json('info').snapshots.map(({ failure }) => failure), [null]);
});

testEachDotnet('a snapshot that could crash the program is refused', (dotnet) => {
  const recording = record([dotnet, dotnetProgram(dotnet, 'mono/SuddenEnd'), 'return', '300'], { flags: ['--heap=5ms'] });
  assert.match(recording.stderr, /a heap snapshot is missing: a collectible assembly is loaded/);
});

testEachDotnet('collections have the counts that the runtime gives, and some still run in the background', (dotnet) => {
  for (const server of ['0', '1']) {
    const recording = record(kinds(dotnet, 'collect'), { env: { DOTNET_gcServer: server } });
    const [young, full, mode] = recording.stdout.trim().split(' ');
    const { rows } = recording.json('gc', '--limit', '10000');
    const count = (kind) => rows.filter((row) => row.kind === kind).length;
    assert.equal(mode, 'Interactive');
    // The runtime's counts hide the young collection with which a background one may start.
    assertNear(count('minor') - young, (full - count('major')) / 2, (full - count('major')) / 2, 'minor pauses beyond the young collections');
    assertAtLeast(count('major'), 3, 'major pauses');
    assertAtLeast(count('marking'), full - count('major'), 'pauses of background collections');
    assertAtLeast(recording.top().tiers.gc, 1, 'the time of the collector');
  }
});

testEachDotnet('allocations are estimated within 10% at a rate that the runtime may sample itself', (dotnet) => {
  const { rows } = record([dotnet, dotnetProgram(dotnet, 'mono/Objects'), 'counts'], { flags: ['--allocs=128k'] }).json('allocs');
  const bytesIn = (name) => rows.filter((row) => row.name === name).reduce((sum, row) => sum + row.bytes, 0);
  assertNear((bytesIn('Objects.makeSmall') + bytesIn('Objects.makeLarge')) / (4e6 * 40 + 40_000 * 3992), 1, 0.1, 'bytes over the truth');
  assertNear(bytesIn('Objects.makeSmall') / bytesIn('Objects.makeLarge'), 1, 0.2, 'small over large objects');
  assert.equal(record([dotnet, dotnetProgram(dotnet, 'mono/Objects'), 'tight'], { flags: ['--allocs=128k'] }).json('lifetimes', '--by', 'type').rows.find(({ type }) => type === 'System.Int64[]').p50_collections, 0);
});

testEachDotnet('calls are exact through nested exceptions, filters and tail calls, also when only counted', (dotnet) => {
  const command = kinds(dotnet, 'throws');
  const env = { DOTNET_TieredCompilation: '0' };
  const { stdout } = succeed(command);
  const timed = record(command, { flags: ['--calls'], env });
  const report = timed.json('calls');
  const callersOf = (name) => Object.fromEntries(report.rows.find((row) => row.name === `Kinds.${name}`).callers.map((link) => [link.name.replace('Kinds.', ''), link.calls]));
  assert.deepEqual(['Throw', 'Fault', 'Note', 'After', 'Countdown'].map(callersOf), [
    { Throws: 10, Throw: 70 },
    { Throw: 80, Replace: 10 },
    { Throw: 80, Throws: 10 },
    { Throw: 30 },
    { Forward: 100_000, Countdown: 500_000 },
  ]);
  assert.deepEqual([timed.stdout, report.unwound, report.unmatched], [stdout, 0, 0]);

  assertKnownCalls(record([dotnet, dotnetProgram(dotnet, 'mono/Calls', [])], { flags: ['--calls'] })); // Without a PDB.

  const counted = record(command, { flags: ['--calls=Kinds.Mix,Kinds.Countdown,System.Console.WriteLine', '--counts-only'] });
  assert.equal(counted.stdout, stdout);
  assert.deepEqual(counted.json('calls').rows.map(({ name, calls }) => [name, calls]), [['Kinds.Countdown', 600_000], ['Kinds.Mix', 100_000], ['System.Console.WriteLine', 1]]);
});

testEachDotnet('optimized code that calls Environment.Exit still gives a snapshot', (dotnet) => {
  const recording = record([dotnet, dotnetProgram(dotnet, 'mono/KnownHeap'), 'exit'], { flags: ['--heap'], env: { DOTNET_TieredCompilation: '0' } });
  assert.equal(countOf(recording, 'Session'), 1234);
});

testEachDotnet('a program and its child see the same variables, and both are recorded', (dotnet) => {
  const expected = run(kinds(dotnet, 'child'));
  const recording = record(kinds(dotnet, 'child'), { status: 3, flags: ['--allocs', '--heap', '--calls=Kinds.Main'] });
  const differing = (one, other) => one.stdout.split('\n').filter((line) => !other.stdout.split('\n').includes(line));
  assert.deepEqual([differing(recording, expected), differing(expected, recording), ownStderr(recording)], [[], [], expected.stderr]);
  assert.deepEqual(recording.json('info').processes.map(({ runtime }) => runtime), ['dotnet', 'dotnet']);
  assertHotLine(recording);
});

testEachDotnet("an application's own host is recognised", (dotnet) => {
  assertHotLine(record([hostOfKinds(dotnet, 'apphost'), 'spin'], { env: { DOTNET_ROOT: path.dirname(dotnet) } }));
});

testEachDotnet('a host with the runtime inside gets a warning at its start, and names from an attach', async (dotnet, major, context) => {
  const file = hostOfKinds(dotnet, 'singlefilehost');
  for (const part of fs.globSync(path.join(dotnet, '../shared/Microsoft.NETCore.App/*/*.{dll,so}'))) fs.symlinkSync(part, path.join(file, '..', path.basename(part)));
  fs.writeFileSync(`${file}.runtimeconfig.json`, JSON.stringify({ runtimeOptions: { configProperties: { 'System.Globalization.Invariant': true } } }));
  assert.match(record([file, 'spin']).stderr, /single-file \.NET application gets its agent only from `record --pid`/);
  assertHotLine(await recordWork((await startTarget(context, [file, 'serve'])).pid, 0.3));
});

testEachDotnet("the user's own profiler keeps working", (dotnet) => {
  const [file, id] = [host('libclr_profiler.so'), '{11111111-2222-3333-4444-555555555555}'];
  const main = { CORECLR_ENABLE_PROFILING: '1', CORECLR_PROFILER: id, CORECLR_PROFILER_PATH: file };
  const secondary = { SECONDARY: '1', CORECLR_ENABLE_NOTIFICATION_PROFILERS: '1', CORECLR_NOTIFICATION_PROFILERS: `${file}=${id};` };
  for (const [env, flags, warning] of [[main, ['--allocs=8k', '--heap'], /^$/], [secondary, [], /^$/], [main, ['--calls'], /calls are not traced.*its own/]]) {
    const recording = record(kinds(dotnet, 'spin'), { env, flags });
    assert.equal(ownStderr(recording), "the user's profiler saw a compile\n");
    assert.match(warningsOf(recording).join(), warning);
    assertHotLine(recording);
  }
});

testEachDotnet('with diagnostics off, the program runs, and a warning gives the reason', (dotnet) => {
  const recording = record(kinds(dotnet, 'spin'), { env: { DOTNET_EnableDiagnostics: '0' }, flags: ['--allocs', '--heap'] });
  assert.match(recording.stderr, /did not load jitscope's profiler, as when DOTNET_EnableDiagnostics is 0/);
});

testEachDotnet('each attach has the names, lines and callers of old code, and collections', async (dotnet, major, context) => {
  const target = await startTarget(context, kinds(dotnet, 'serve'), { env: { DOTNET_GCgen0size: '400000' } });
  for (let i = 0; i < 2; i++) {
    const recording = await recordWork(target.pid, 0.5, ['--allocs', '--hz', '5000']);
    assertHotLine(recording);
    assertCalls(recording.stacks(), 'start_thread', 'Kinds.Serve.(anonymous)', 'Burn.For', 'Kinds.Spin');
    assertAtLeast(shareOf(recording.stacks(), (names) => !names.includes('[unknown]')), 0.99, 'the share of named stacks');
    assertAtLeast(recording.json('gc').rows.length, 1, 'collections');
    if (major >= 10) assert.deepEqual([recording.json('allocs').rows[0].type, warningsOf(recording)], ['Node', []]);
    else assert.match(recording.stderr, /allocations are not recorded: before \.NET 10/);
  }
  await cycle(target, { flags: [['--hz', '5000'], ['--allocs', '--heap', '--wall']], count: testsAll ? 30 : 6, check: async (turn) => assert.equal(await target.ask(`${turn}`), `${turn}`) });
});

testEachDotnet('an attach takes a snapshot of an idle program', async (dotnet, major, context) => {
  const target = await startTarget(context, [dotnet, dotnetProgram(dotnet, 'mono/KnownHeap'), 'serve']);
  assert.equal(countOf(await attach(target.pid, ['--heap', '--duration', '0.1']), 'Session'), 1234);
});

for (const { label, path: dotnet, major } of dotnets) {
  fullTestWith(dotnet, label, `dotnet run is recorded with its build and its program, on ${label}`, () => {
    const cwd = scratch();
    fs.writeFileSync(path.join(cwd, 'nuget.config'), '<configuration><packageSources><clear /></packageSources></configuration>');
    const properties = `<OutputType>Exe</OutputType><TargetFramework>net${major}.0</TargetFramework><NuGetAudit>false</NuGetAudit>`;
    fs.writeFileSync(path.join(cwd, 'Kinds.csproj'), `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>${properties}</PropertyGroup><ItemGroup><Compile Include="${source};${program('mono/Burn.cs')}" /></ItemGroup></Project>`);
    const offline = { DOTNET_CLI_TELEMETRY_OPTOUT: '1', DOTNET_NOLOGO: '1', DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1', DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false' };
    const withoutServers = { MSBUILDDISABLENODEREUSE: '1', DOTNET_CLI_USE_MSBUILD_SERVER: '0', UseSharedCompilation: 'false' };
    const recording = record([dotnet, 'run', 'spin'], { cwd, env: { ...offline, ...withoutServers, DOTNET_ROOT: path.dirname(dotnet), DOTNET_CLI_HOME: scratch() } });
    assertHotLine(recording);
    for (const part of ['Microsoft.Build.', 'Microsoft.CodeAnalysis.']) assertAtLeast(recording.top('--limit', '100000').sum('self', ({ name }) => name.startsWith(part)), 1, part);
  });
}

const old = dotnetOf(7);
fullTestWith(old, '.NET 7', 'a version that we do not know runs unharmed, with native frames and the reason', () => {
  const command = [old, dotnetProgram(old, 'mono/Stress')];
  const recording = record(command, { flags: ['--hz', '5000', '--allocs', '--heap', '--calls'] });
  assert.equal(recording.stdout, succeed(command).stdout);
  assert.match(recording.stderr, /this is \.NET 7\.0\.\d+, and jitscope knows \.NET 8, 9 and 10, so only its native code is named/);
  assertAtLeast(recording.top().row('coreclr_initialize').total, 1);
});
