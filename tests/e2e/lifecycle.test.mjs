import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assertAtLeast, binary, eventually, node, program, record, recordServer, run, scratch, succeed } from './harness.mjs';

const names = (recording) => recording.top().rows.map((row) => row.name);

test('input, output, arguments and exit status are as without us', () => {
  const script = 'process.stdout.write(fs.readFileSync(0) + process.argv.slice(1)); console.error("oops"); process.exit(42)';
  const recording = record([node, '-e', script, '--', '--hz', '', '[a,b]', 'top'], { input: 'in:', status: 42 });
  assert.equal(recording.stdout, 'in:--hz,,[a,b],top');
  assert.match(recording.stderr, /^oops\n(.*warning.*\n)*jitscope: wrote .*\njitscope: next: jitscope top '.*'\n$/);
  assert.equal(recording.json('info').complete, true);
  assert.equal(fs.statSync(recording.file).mode & 0o777, 0o600);
});

test('the command needs no "--", and the file has a default name', () => {
  const cwd = scratch();
  assert.equal(succeed([binary, 'record', '--hz', '500', '--wall', node, '-p', '1'], { cwd }).stdout, '1\n');
  assert.equal(JSON.parse(succeed([binary, 'info', '--json'], { cwd }).stdout).hz, 500);
  assert.deepEqual(fs.readdirSync(cwd), ['profile.jitscope']);
});

test('the program inherits ignored signals and no descriptor of ours', () => {
  const command = ['sh', '-c', 'grep -E "SigIgn|SigBlk" /proc/self/status; ls /proc/self/fd'];
  const prefix = ['sh', '-c', 'trap "" HUP; exec "$@"', 'sh'];
  assert.equal(record(command, { prefix, status: 125 }).stdout, succeed([...prefix, ...command]).stdout);
});

for (const [signal, status] of [['SIGKILL', 137], ['SIGSEGV', 139], ['SIGABRT', 134]]) {
  test(`after ${signal} the samples are readable and the recording is incomplete`, async (context) => {
    const server = await recordServer(context);
    await server.work('beforeDeath', 200);
    process.kill(server.pid, signal);
    assert.equal(await server.exitStatus(), status);
    assertAtLeast(server.top().row('beforeDeath').total, 150e6);
    const info = server.json('info');
    assert.equal(info.complete, false);
    assert.match(info.warnings.join(), new RegExp(`killed by ${signal}`));
  });
}

test('a child that is killed makes the recording incomplete', () => {
  const info = record(['sh', '-c', '"$0" -e "process.kill(process.pid, 9)"; "$0" -e 0', node]).json('info');
  assert.deepEqual([info.complete, ...info.processes.map(({ complete }) => complete)], [false, false, true]);
});

for (const [signal, status] of [['SIGINT', 130], ['SIGTERM', 143], ['SIGHUP', 129]]) {
  for (const [target, sign] of [['the process group', -1], ['jitscope alone', 1]]) {
    test(`${signal} to ${target} reaches the program once, and the recording is whole`, async (context) => {
      const trapping = await recordServer(context, { args: ['trap'] });
      process.kill(sign * trapping.recorder.pid, signal);
      assert.equal(await trapping.nextLine(), signal);
      assert.equal(await trapping.exitStatus(), 7);
      assert.equal(trapping.json('info').complete, true);

      const plain = await recordServer(context);
      process.kill(sign * plain.recorder.pid, signal);
      assert.equal(await plain.exitStatus(), status);
      assert.equal(plain.json('info').complete, true);
    });
  }
}

for (const [whose, pidOf] of [["the program's", (server) => server.pid], ["the recorder's", (server) => server.recorder.pid]]) {
  test(`start and stop, by ${whose} pid, record a window and leave the program running`, async (context) => {
    const server = await recordServer(context, { flags: ['--paused'] });
    await server.work('early', 100);
    succeed([binary, 'start', `${pidOf(server)}`]);
    await server.work('during', 300);
    succeed([binary, 'stop', `${pidOf(server)}`]);
    assert.equal(server.json('info').complete, true);
    await server.work('late', 100);
    assert.equal(await server.finish(), 0);
    assert.deepEqual(names(server).filter((name) => /^(early|during|late)$/.test(name)), ['during']);
  });
}

test('--delay and --duration record a window and leave the program running', async (context) => {
  const server = await recordServer(context, { flags: ['--delay', '0.5', '--duration', '500ms'] });
  await server.work('busy', 1300);
  await eventually(() => server.json('info').complete);
  await server.work('late', 50);
  assert.equal(await server.finish(), 0);
  assert.equal(server.top('--to', '0.5').samples, 0);
  assertAtLeast(server.top('--from', '0.5').row('busy').total, 50e6);
  assert.ok(server.top().total < server.json('info').duration_ns - 0.4e9);
  assert.ok(!names(server).includes('late'));
});

test('a recording opens while it grows, and the program outlives a killed recorder', async (context) => {
  const server = await recordServer(context);
  await server.work('first', 100);
  await eventually(() => fs.existsSync(server.file) && names(server).includes('first'));
  process.kill(server.recorder.pid, 'SIGKILL');
  await server.work('second', 100);
  assert.match(server.json('info').warnings[0], /the file is cut/);
  await server.finish();
});

test('with a tiny buffer and a stalled recorder the program runs on, and the loss is counted', async (context) => {
  const server = await recordServer(context, { flags: ['--buffer', '16', '--hz', '5000'] });
  await server.work('before', 100);
  process.kill(server.recorder.pid, 'SIGSTOP');
  await server.work('stalled', 800);
  process.kill(server.recorder.pid, 'SIGCONT');
  assert.equal(await server.finish(), 0);
  const { samples } = server.json('info').counters;
  assertAtLeast(samples.lost, 50, 'lost samples');
  assert.equal(samples.written + samples.lost, samples.produced);
  assert.equal(server.top().samples, samples.written);
  assert.match(run([binary, 'top', server.file]).stderr, new RegExp(`${samples.lost} of ${samples.produced} .*"samples" were lost`));
});

test('while the output stalls, the buffer is still drained and nothing is lost', async (context) => {
  const pipe = path.join(scratch(), 'pipe');
  succeed(['mkfifo', pipe]);
  const unread = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  // Fill the pipe except for one block, which takes the file header. The recorder's later writes then block.
  const filler = fs.openSync(pipe, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
  let padding = 0;
  assert.throws(() => { for (;;) padding += fs.writeSync(filler, Buffer.alloc(4096)); }, { code: 'EAGAIN' });
  padding -= fs.readSync(unread, Buffer.alloc(4096));
  fs.closeSync(filler);

  const server = await recordServer(context, { flags: ['--buffer', '512'], recording: new Recording(pipe), command: [node, '-e', `
    console.log(process.pid);
    const dive = (depth, end) => { if (depth > 0) return dive(depth - 1, end) + 1; while (Date.now() < end); return 0; };
    process.stdin.once('data', () => {
      // A sample of 200 frames takes 1.6 kB, so a second of CPU time fills the buffer three times.
      for (const start = process.cpuUsage(); process.cpuUsage(start).user < 1e6; ) dive(200, Date.now() + 20);
      console.log('done');
    });`] });
  await server.work('stalled', 0);

  const status = server.finish();
  const content = await fs.promises.readFile(pipe);
  fs.closeSync(unread);
  assert.equal(await status, 0);
  const recording = new Recording();
  fs.writeFileSync(recording.file, content.subarray(padding));
  const { counters: { samples }, complete } = recording.json('info');
  assert.deepEqual([complete, samples.lost, samples.written], [true, 0, samples.produced]);
  assertAtLeast(recording.top().row('dive').total, 500e6);
});

test('a command that cannot run gets the status of a shell, and an earlier recording survives', () => {
  const recording = record([node, '-e', '0']);
  const earlier = fs.readFileSync(recording.file);
  assert.match(record(['no-such-command'], { recording, status: 127 }).stderr, /no-such-command: command not found/);
  assert.match(record([program('split.cjs')], { recording, status: 126 }).stderr, /Permission denied/);
  assert.deepEqual(fs.readFileSync(recording.file), earlier);
  assert.deepEqual(fs.readdirSync(path.dirname(recording.file)), ['test.jitscope']);

  record([node, 'no-such-script.js'], { recording, status: 1 });
  assert.deepEqual(fs.readFileSync(`${recording.file}.old`), earlier);
});

test('an unwritable output is refused before the program runs', () => {
  const outputs = [[path.join(scratch(), 'missing/out'), /No such file/], [scratch(), /Is a directory/], ['/dev/full', /No space left/]];
  for (const [file, cause] of outputs) {
    const { stdout, stderr } = record([node, '-p', '1'], { recording: new Recording(file), status: 125 });
    assert.equal(stdout, '');
    assert.match(stderr, cause);
    assert.ok(stderr.includes(file));
  }
});

test('when the output fills up the program finishes, and what was written opens', () => {
  const prefix = ['sh', '-c', 'ulimit -f 300; exec "$@"', 'sh'];
  const script = 'for (let i = 0; i < 20000; i++) eval(`(function f${Math.random() * 2 ** 53}() {})`)(); "done"';
  const recording = record([node, '-p', script], { prefix, status: 125 });
  assert.equal(recording.stdout, 'done\n');
  assert.match(recording.stderr, /cannot write .*File too large/);
  assert.equal(recording.json('info').complete, false);
  assertAtLeast(recording.json('jit').existing, 1000);
});

test('a program without an agent runs unharmed, and the recording says why it is empty', () => {
  const recording = record(['sh', '-c', 'echo hello'], { status: 125 });
  assert.equal(recording.stdout, 'hello\n');
  assert.match(recording.json('info').warnings.join(), /no agent was loaded/);
});
