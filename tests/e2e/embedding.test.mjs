// What a process around the library can do to it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { assertAtLeast, assertNear, build, host, record, Recording, run, scratch, shareOf, succeed } from './harness.mjs';

const staticHost = (...words) => [host('static_host'), ...words];
const traced = (words, options) => record(staticHost(...words), { flags: ['--calls'], ...options });
const counts = (recording) => Object.fromEntries(recording.json('calls').rows.map((row) => [row.name, row.calls]));

for (const [ending, status] of [['_exit', 0], ['kill', 137], ['exec', 0]]) {
  test(`counts are exact, and the open call is timed, after ${ending}`, () => {
    const [row] = traced(['die', ending], { status }).json('calls').rows;
    assert.equal(row.calls, 1000);
    assertAtLeast(row.total_ns, 49e6);
    assert.ok(row.total_ns < 2e9, 'the call went on after the exec');
  });
}

test('the child of a fork returns through diverted frames, and can record itself', () => {
  const child = new Recording();
  const parent = traced(['forking', child.file]);
  assert.equal(parent.stdout, '0 0');
  assert.deepEqual([counts(parent), counts(child)], [{ generated: 101 }, { generated: 7 }]);
});

test('a call in a signal handler is counted, or else counted as lost', () => {
  const recording = traced(['signals']);
  const { produced, written, lost } = recording.json('info').counters.calls;
  assert.deepEqual([produced, written], [Number(recording.stdout), counts(recording).generated]);
  assertAtLeast(lost, 1);
  assert.match(recording.json('info').warnings.join(), /calls were not counted/);
});

test('a static and a shared copy of the library act as one', () => {
  const recording = traced(['plugin', host('libplugin.so')]);
  assert.equal(recording.stdout, '0');
  assert.deepEqual(recording.json('info').processes.map(({ runtime }) => runtime), ['static']);
  const row = recording.json('calls').rows.find(({ name }) => name === 'in plugin');
  assert.deepEqual(row.callers.map(({ name, calls }) => [name, calls]), [['generated', 1]]);
});

test('the stack of a waiting thread is walked through diverted returns', () => {
  const stacks = traced(['waiting'], { flags: ['--calls', '--wall'] }).stacks('--focus', 'sleep');
  assertAtLeast(shareOf(stacks, (names) => names[0] === '_start' && names.includes('generated')), 0.99);
});

test('a host records itself with a pause, and the file is finished at exit', () => {
  const recording = new Recording();
  fs.writeFileSync(recording.file, 'earlier');
  assert.equal(succeed(staticHost('pausing', recording.file)).stdout, '0 0 0');
  const top = recording.top();
  for (const name of ['host::before_pause', 'host::after_pause']) assertNear(top.row(name).total / 1e6, 150, 30, name);
  assert.ok(!top.rows.some(({ name }) => name === 'host::in_pause'));
  assertAtLeast(top.row('generated').total / top.total, 0.95);
  const info = recording.json('info');
  assert.deepEqual([info.complete, info.processes[0].ending, info.processes[0].runtime], [true, 'exited', 'static']);
  assert.equal(fs.statSync(recording.file).mode & 0o777, 0o600);
  assert.equal(fs.readFileSync(`${recording.file}.old`, 'utf8'), 'earlier');
});

test('under record, a host that starts a recording joins that one instead', () => {
  const own = new Recording();
  const recording = record(staticHost('pausing', own.file));
  assert.equal(recording.stdout, '5 5 5');
  assertAtLeast(recording.top().row('host::in_pause').total, 100e6);
  assert.deepEqual(fs.readdirSync(path.dirname(own.file)), []);
});

test('a recording does not write into a file that has taken its descriptor', () => {
  assert.match(succeed(staticHost('closing', new Recording().file)).stdout, /^0 4 0 cannot write .*: Bad file descriptor$/);
});

test('our threads do not keep a process alive that records itself', () => {
  const recording = new Recording();
  succeed(staticHost('main-exits-first', recording.file));
  assert.deepEqual([counts(recording), recording.json('info').complete], [{ generated: 5 }, true]);
});

test('in C, the reason of jitscope_gc_end is optional', () => {
  const { rows } = record([host('c_api')]).json('gc');
  assert.deepEqual(rows.map(({ kind, reason }) => [kind, reason]).sort(), [['major', 'late'], ['minor', 'early']]);
});

// Puts a libjitscope.so.0 into a new folder, and links a program to it.
function linkToOldLibrary(source, ...options) {
  const cwd = scratch();
  const library = path.join(cwd, 'libjitscope.so.0');
  fs.copyFileSync(host('libold_library.so'), library);
  fs.writeFileSync(path.join(cwd, 'host.c'), source);
  succeed(['cc', '-o', 'host', 'host.c', '-Wl,--no-as-needed', library, ...options], { cwd });
  return { program: path.join(cwd, 'host'), library, options: { cwd, env: { LD_LIBRARY_PATH: cwd } } };
}

test('the loader refuses a binary that was linked to libjitscope.so.0', () => {
  const { program, library, options } = linkToOldLibrary('int jitscope_gc_end(void); int main(void) { return jitscope_gc_end(); }');
  const current = path.join(build, 'lib/libjitscope.so');
  const [, soname] = /SONAME.*\[(.*)\]/.exec(succeed(['readelf', '-d', current]).stdout);
  fs.rmSync(library);
  fs.symlinkSync(current, path.join(options.cwd, soname));
  assert.match(run([program], options).stderr, /libjitscope\.so\.0: cannot open shared object file/);

  // Its call passes no reason, so it must not reach the current function even if the library is renamed.
  fs.symlinkSync(current, library);
  assert.match(run([program], options).stderr, /undefined symbol: jitscope_gc_end$/m);
});

test('a copy of the library refuses to record if another release was loaded first', () => {
  const { program, options } = linkToOldLibrary(
    `#include <dlfcn.h>
     #include <stdio.h>
     int main(int argc, char** argv) {
       void* library = dlopen(argv[argc - 1], RTLD_NOW);
       int (*attach)(const char*, const char*) = dlsym(library, "jitscope_attach");
       int (*start)(int, const void*) = dlsym(library, "jitscope_start");
       printf("%d ", attach("host", "1"));
       printf("%d", start(0, NULL));
     }`,
  );
  const command = [program, path.join(build, 'lib/libjitscope.so')];
  assert.equal(succeed(command, options).stdout, '5 5');
  assert.equal(record(command, { status: 125, ...options }).stdout, '5 5');
});
