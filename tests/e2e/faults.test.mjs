// Whatever goes wrong, the program does what it would have done, what was written opens, and losses are counted.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assembly, assertAtLeast, binary, compileDart, dart, eventually, gjs, host, node, onPath, program, record, run, scratch, succeed, testWith } from './harness.mjs';

const hasMono = onPath('mono') && onPath('mcs');
const MODES = ['--allocs=64k', '--calls'];
const ALL_MODES = ['--wall', '--calls-timeline', '--min-duration', '1ms', '--allocs=16k', '--heap=500ms', '--hz', '2000'];

function infoOf(recording) {
  const info = recording.json('info');
  // The program counts what it produces and drops, and the recorder what it writes.
  const kinds = Object.entries(info.counters).filter(([, counter]) => typeof counter === 'object');
  assertAtLeast(kinds.length, Math.min(info.processes.length, 1), 'kinds of record');
  for (const [kind, { produced, written, lost }] of kinds) assert.equal(written + lost, produced, kind);
  return info;
}

const warningsOf = (recording) => infoOf(recording).warnings.join('\n');

const runtimes = [
  { label: 'Node', needed: node, commandOf: () => [node, program('stress.cjs')], debug: ['--inspect=127.0.0.1:0'] },
  { label: 'Mono', needed: hasMono, commandOf: () => ['mono', assembly('Stress')], debug: ['--debug', '--debugger-agent=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0'] },
  { label: 'gjs', needed: gjs, commandOf: () => [gjs, program('gjs/stress.js'), '300000'], debug: ['--debugger'] },
  { label: 'Dart', needed: dart, commandOf: () => [dart, compileDart('kernel', 'stress')], debug: ['--enable-vm-service=0/127.0.0.1', '--no-dds'] },
];

for (const { label, needed, commandOf, debug } of runtimes) {
  let known;
  function subject() {
    if (known) return known;
    const command = commandOf();
    const cpu = Math.max(...record(command).json('info').processes.map((each) => each.cpu_ns));
    return (known = { command, expected: succeed(command).stdout, midway: `${Math.round(cpu / 2e6)}` });
  }
  const testIt = (name, body) => testWith(needed, label, `${name}, on ${label}`, (context) => body(subject(), context));

  function recordWith(deed, { flags = MODES, status = 0 } = {}) {
    const { command, midway } = subject();
    const recording = record(command, { flags, status, env: { LD_PRELOAD: host('libmischief.so'), MISCHIEF: deed, MISCHIEF_MS: midway } });
    assert.match(recording.stderr, new RegExp(`mischief: ${deed}`));
    return recording;
  }

  testIt('a program that crashes, is killed, calls _exit, execs or daemonises keeps its status and its samples', () => {
    for (const [deed, status, stdout, complete] of [['crash', 139, '', false], ['die', 137, '', false], ['_exit', 5, '', true], ['exec', 0, 'replaced\n', true], ['daemon', 0, 'daemon\n', true]]) {
      const recording = recordWith(deed, { status });
      assert.deepEqual([recording.stdout, infoOf(recording).complete], [stdout, complete], deed);
      assertAtLeast(recording.top().samples, 10, `samples before ${deed}`);
    }
  });

  testIt('forks without an exec leave the program and its recording whole', ({ expected }) => {
    const recording = recordWith('fork');
    assert.deepEqual([recording.stdout, infoOf(recording).complete], [expected, true]);
  });

  testIt('a program that handles our signal never receives it and stays recorded, and one that blocks it is told why samples are missing', ({ command, expected, midway }) => {
    const taking = recordWith('take-over');
    assert.equal(taking.stdout, expected);
    assertAtLeast(taking.top().total / 1e6, 1.1 * midway, 'sampled milliseconds');

    const blocking = record(['env', '--block-signal=URG', ...command]);
    assert.equal(blocking.stdout, expected);
    // Node unblocks all signals as it starts.
    assert.equal(/in no sample.*block SIGURG/.test(warningsOf(blocking)), label !== 'Node', warningsOf(blocking));
  });

  // The other two end if they lose their own descriptors.
  if (label === 'Mono' || label === 'gjs') {
    testIt('closing all descriptors does not end the recording', ({ expected, midway }) => {
      const recording = recordWith('close');
      assert.deepEqual([recording.stdout, infoOf(recording).complete], [expected, true]);
      assertAtLeast(recording.top().total / 1e6, 1.1 * midway, 'sampled milliseconds');
    });
  }

  testIt('the program outlives a killed recorder', ({ expected }) => {
    const recording = recordWith('kill-recorder', { flags: [...ALL_MODES, '--buffer', '64'], status: null });
    assert.equal(recording.stdout, expected);
    assert.match(recording.json('info').warnings[0], /the file is cut/);
  });

  testIt('the program outlives a full disk', ({ command, expected }) => {
    // The limit is lifted again for the program, whose shared memory counts as a file.
    const limit = (blocks) => ['sh', '-c', `ulimit -S -f ${blocks}; exec "$@"`, 'sh'];
    const recording = record([...limit('unlimited'), ...command], { flags: ALL_MODES, prefix: limit(100), status: 125 });
    assert.equal(recording.stdout, expected);
    assert.match(recording.stderr, /cannot write .*File too large/);
    assert.equal(recording.json('info').complete, false);
  });

  testIt('the program finishes while nobody reads the output, and what it lost is counted', async ({ command, expected }, context) => {
    const [pipe, ended] = ['pipe', 'ended'].map((name) => path.join(scratch(), name));
    succeed(['mkfifo', pipe]);
    const unread = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    // Samples and snapshots go by the clock, so on a fast machine only allocations are sure to fill the pipe. Node makes enough.
    const modes = label === 'Node' ? ALL_MODES : ALL_MODES.map((mode) => mode.replace(/^--allocs=.*/, '--allocs=512'));
    const words = ['record', '-o', pipe, ...modes, '--buffer', '32', '--', 'sh', '-c', '"$@" >"$0.out"; touch "$0"', ended, ...command];
    const recorder = spawn(binary, words, { env: { ...process.env, NODE_TEST_CONTEXT: undefined }, stdio: 'ignore', signal: context.signal });
    const closed = once(recorder, 'close');
    await eventually(() => fs.existsSync(ended));
    assert.equal(fs.readFileSync(`${ended}.out`, 'utf8'), expected);

    const recording = new Recording();
    succeed(['cp', pipe, recording.file]);
    fs.closeSync(unread);
    assert.deepEqual(await closed, [0, null]);
    assert.match(warningsOf(recording), /were lost/);
  });

  testIt('all modes work together, in a sandbox without perf events and with few descriptors', ({ command, expected }) => {
    const prefix = ['sh', '-c', 'ulimit -n 64; exec "$@"', 'sh', host('without_perf'), 'refuse'];
    const recording = record(command, { flags: [...ALL_MODES, ...(label === 'Mono' ? ['--exact-lifetimes=1000'] : [])], prefix });
    const info = infoOf(recording);
    assert.deepEqual([recording.stdout, info.complete, info.sampler], [expected, true, 'cpu_timer']);
    assert.equal(recording.json('calls').rows.find(({ name }) => /churn$/i.test(name)).calls, { Node: 7, Mono: 6, gjs: 1, Dart: 6 }[label]);
    assertAtLeast(recording.json('allocs').rows.length, 1, 'allocation sites');
    assertAtLeast(recording.json('heap').nodes, 100, 'objects in the snapshot');
    assertAtLeast(recording.top().samples, 10, 'samples');
  });

  testIt("the runtime's debugger can be on at the same time", ({ command, expected }) => {
    const recording = record([command[0], ...debug, ...command.slice(1)], { flags: MODES, input: 'continue\n' });
    assert.ok(recording.stdout.includes(expected), recording.stdout);
    assert.ok(recording.top().rows.some(({ name }) => /churn$/i.test(name)));
  });

  testIt('inside another record, the inner one gets the program and the outer one says that it has nothing', ({ command, expected }) => {
    const inner = new Recording();
    const outer = record([binary, 'record', '-o', inner.file, '--', ...command], { flags: MODES, status: 125 });
    assert.equal(outer.stdout, expected);
    assert.match(warningsOf(outer), /nothing was recorded/);
    assert.ok(inner.top().rows.some(({ name }) => /churn$/i.test(name)));
    assert.match(run([binary, 'calls', inner.file]).stderr, /--calls/);
  });
}

testWith(hasMono, 'Mono', 'a thousand short threads give their result, and the time that they were not sampled is reported', () => {
  const command = ['mono', assembly('Threads')];
  const recording = record(command, { flags: MODES, prefix: ['sh', '-c', 'ulimit -n 64; exec "$@"', 'sh'] });
  assert.equal(recording.stdout, succeed(command).stdout);
  assert.equal(recording.json('calls').rows.find(({ name }) => name === 'Threads.Brief').calls, 1000);
  assert.match(warningsOf(recording), /in no sample; short threads/);
});

test('a thousand short processes are all recorded', () => {
  const script = 'for i in $(seq 250); do for j in 1 2 3 4; do /bin/echo $i & done; wait; done';
  const recording = record(['sh', '-c', script], { flags: ['--program', 'echo'] });
  const { processes, complete } = infoOf(recording);
  assert.deepEqual([recording.stdout.split('\n').length, processes.length, complete], [1001, 1000, true]);
});

test('processes that the recorder has no descriptors for run unharmed, and are reported', () => {
  const script = 'for i in $(seq 40); do sleep 1 && echo done & done; wait';
  const recording = record(['sh', '-c', script], { flags: ['--program', 'sleep'], prefix: ['sh', '-c', 'ulimit -n 32; exec "$@"', 'sh'] });
  assert.equal(recording.stdout, 'done\n'.repeat(40));
  const { processes, warnings } = infoOf(recording);
  assert.equal(processes.length + warnings.filter((text) => /is not recorded: Too many open files/.test(text)).length, 40);
});

test('a library with a damaged unwind table is sampled, and does not crash its program', () => {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'spin.c'), '#include <time.h>\nvoid spin(void) { while (clock() < 200000) for (volatile int i = 0; i < 100000; ++i); }');
  fs.writeFileSync(path.join(cwd, 'main.c'), 'void spin(void);\nint main(void) { spin(); }');
  succeed(['sh', '-c', 'gcc -shared -fPIC spin.c -o libspin.so && gcc main.c ./libspin.so'], { cwd });
  const library = path.join(cwd, 'libspin.so');
  const offset = Number(/GNU_EH_FRAME +(\w+)/.exec(succeed(['readelf', '-lW', library]).stdout)[1]);
  const bytes = fs.readFileSync(library);
  bytes.writeUInt32LE(0x7fffffff, offset + 8); // The number of entries.
  fs.writeFileSync(library, bytes);
  assertAtLeast(record(['./a.out'], { cwd }).top().row('spin').self, 100e6);
});
