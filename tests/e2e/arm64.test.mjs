// The cross build for arm64. Under qemu-user it records, and this machine's build reads. What needs a kernel runs in a
// virtual machine, and only under scripts/test-all.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { armJitscope as jitscope, sysroot } from './arm64_programs.mjs';
import { assertAtLeast, assertCalls, assertNear, binary, build, fileWith, fullTestWith, host, onPath, record, root, scratch, shareOf, succeed, testsAll, testWith, tools } from './harness.mjs';

const built = (name) => path.join(build, 'arm64', name);
const tinyJit = built('tests/example/tiny_jit');
const isReady = fs.existsSync(jitscope) && onPath('qemu-aarch64');
const onlyCross = (add) => (name, body) => process.arch !== 'arm64' && add(isReady, 'The cross build for arm64', name, body);
const test = onlyCross(testWith);
const fullTest = onlyCross(fullTestWith);

// The tests' own programs sign their return addresses. qemu's algorithm for that is far faster than Arm's.
const emulator = (cpu, pageSize) => ['qemu-aarch64', '-L', sysroot, '-cpu', cpu, '-p', `${pageSize}`];
const MACHINES = {
  'signed return addresses and pages of 64 KiB': emulator('max,pauth-impdef=on', 65536),
  'ARMv8.0 and pages of 4 KiB': emulator('cortex-a57', 4096),
  ...(testsAll && { 'pages of 16 KiB': emulator('neoverse-n1', 16384) }),
};
const [qemu, withSmallPages] = Object.values(MACHINES);

const recordOn = (machine, command, options) => record([...machine, ...command], { prefix: machine, jitscope, ...options });

const PRIMES = `fn fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
fn is_prime(n) { d = 2; while d * d <= n { if n % d == 0 { return 0; } d = d + 1; } return 1; }
fn count_primes(limit) { n = 2; while n < limit { count = count + is_prime(n); n = n + 1; } return count; }
fn round() { collect(); return fib(22) + count_primes(20000); }
fn main() { while i < 10 { sum = sum + round(); i = i + 1; } print(sum); }`;

// The suites whose code differs on arm64, without their three longest cases.
const OWN_SUITES = 'A64*:Patch*:EveryInstruction*:HostFrames*:Unwinder*:ProcessMemory*:JitdumpUnwinding*:EntryHook*:Tracing*:HeapTracer*:IntegerRun*:*Prologue*:SlowPaths*-*RandomPrograms*:*TooManyPairs:*TimelineIsFull';

for (const [label, machine] of Object.entries(MACHINES)) {
  if (machine === qemu || testsAll) {
    test(`the unit tests of machine code pass, with ${label}`, () => {
      const { stdout } = succeed([...machine, built('tests/unit_tests'), '--gtest_brief=1', `--gtest_filter=${OWN_SUITES}`]);
      assertAtLeast(Number(/PASSED +\] (\d+)/.exec(stdout)[1]), 45, 'the number of tests');
    });
  }

  test(`the example's calls are exact while its code moves, and its stacks are whole, with ${label}`, () => {
    const recording = recordOn(machine, [tinyJit, fileWith(PRIMES)], { flags: ['--calls'] });
    assert.equal(recording.stdout, `${10 * (17711 + 2262)}\n`);
    const { rows, unwound, unmatched, untimed } = recording.json('calls');
    assert.deepEqual(Object.fromEntries(rows.map((row) => [row.name, row.calls])), { main: 1, round: 10, fib: 10 * (2 * 28657 - 1), count_primes: 10, is_prime: 10 * 19998 });
    assert.deepEqual([unwound, unmatched, untimed], [0, 0, 0]);
    assertAtLeast(recording.json('jit').moves, 30);
    const isWhole = (names) => /^_start;.*;enter;main;round;(fib|count_primes)/.test(names.join(';'));
    assertAtLeast(shareOf(recording.stacks('--focus', '^(fib|is_prime)$'), isWhole), 0.99);
  });

  test(`stacks get through code without frame pointers, libc and a signal handler, with ${label}`, () => {
    const stacks = recordOn(machine, [built('tests/native_host'), 'unwinding']).stacks();
    assertCalls(stacks, '_start', 'main', 'host::through_libc', 'host::compare');
    assertCalls(stacks, '_start', 'main', 'host::through_signal', 'host::in_handler');
  });
}

fullTest("the example's objects die when its program says", () => {
  const recording = recordOn(qemu, [tinyJit, path.join(root, 'examples/tiny_jit/objects.tiny')], { flags: ['--verify-lifetimes'] });
  assert.equal(recording.stdout, '1\n0\n20000\n');
  assert.match(recording.stderr, /agree with 200 full marks; 0 died too early and 0 too late/);
});

test('blocks from malloc have their callers, up to the root', () => {
  // With larger pages, qemu 7.2 cannot preload two libraries.
  const recording = recordOn(withSmallPages, [built('tests/malloc_known')], { flags: ['--native-allocs=32k'] });
  const { rows } = recording.json('allocs');
  for (const name of ['tiny', 'zeroed', 'object']) {
    const bytes = rows.filter((row) => row.name === name).reduce((sum, row) => sum + row.bytes, 0);
    assertNear(bytes, 64 << 20, 5 * Math.sqrt((64 << 20) * 32768), name);
  }
  assertCalls(recording.stacks('--sample-index', 'native_alloc_space'), '_start', 'main', 'huge');
});

test('a runtime whose adapter is not ported runs with native frames, and the reason', () => {
  const source = fileWith('const char* Dart_VersionString(void) { return "3.12.1 (stable)"; }\nint main(void) { for (volatile int i = 0; i < 50000000; ++i) {} return 3; }', 'vm.c');
  succeed(['aarch64-linux-gnu-gcc', '-rdynamic', '-o', `${source}.out`, source]);
  const recording = recordOn(qemu, [`${source}.out`], { status: 3 });
  assert.match(recording.stderr, /jitscope has no adapter for dart on this architecture, so only its native code is named/);
  assertCalls(recording.stacks(), '_start', 'main');
});

test('a recording from either architecture gives the same reports on both', () => {
  const program = fileWith(PRIMES);
  const flags = ['--calls', '--allocs'];
  for (const { file } of [recordOn(qemu, [tinyJit, program], { flags }), record([host('example/tiny_jit'), program], { flags })]) {
    for (const report of [['top', '--json', '--lines'], ['calls', '--json'], ['gc'], ['export', '--format', 'speedscope', '-o', '-']]) {
      const [command, ...rest] = report;
      const own = succeed([binary, command, file, ...rest]).stdout;
      assert.match(own, command === 'gc' ? /code/ : /count_primes/);
      assert.equal(succeed([...qemu, jitscope, command, file, ...rest]).stdout, own, command);
    }
  }
});

fullTest('the packages are for arm64, and the program in each records', () => {
  const folder = scratch();
  succeed(['cpack', '-B', folder], { cwd: built('.') });
  const named = (pattern) => path.join(folder, fs.readdirSync(folder).find((name) => pattern.test(name)));
  const deb = named(/_arm64\.deb$/);
  assert.match(succeed(['dpkg-deb', '-f', deb, 'Architecture', 'Depends']).stdout, /^Architecture: arm64\nDepends: libc6 \(>= 2\.35\)\n$/);
  succeed(['dpkg-deb', '-x', deb, folder]);
  const versions = succeed(['sh', '-c', 'readelf -VW usr/bin/* usr/lib/*.so usr/lib/jitscope/*.so*'], { cwd: folder }).stdout;
  assert.equal(Math.max(...[...versions.matchAll(/GLIBC_2\.(\d+)/g)].map((match) => Number(match[1]))), 35);
  succeed(['tar', '-xf', named(/-linux-aarch64\.tar\.gz$/), '--strip-components=1', '--one-top-level=tarball'], { cwd: folder });
  succeed(['tar', '-xf', named(/\.tgz$/)], { cwd: folder });
  assert.deepEqual(JSON.parse(fs.readFileSync(path.join(folder, 'package/package.json'), 'utf8')).cpu, ['arm64']);
  assert.match(fs.readFileSync(path.join(folder, 'package/notices/debian-sources.txt'), 'utf8'), /^elfutils=\d/m);
  for (const tree of ['usr', 'tarball', 'package']) {
    const recording = recordOn(qemu, [built('tests/native_host'), 'jit'], { jitscope: path.join(folder, tree, 'bin/jitscope') });
    assertCalls(recording.stacks(), '_start', 'main', 'second');
  }
});

const inMachine = (command) => succeed([path.join(root, 'scripts/arm64-vm'), ...command], { cwd: scratch(), timeout: 1_500_000 }).stdout;

fullTest("the unit tests that depend on the kernel pass on Debian's", () => {
  const suites = 'Seccomp*:Patch*:EveryInstruction*:ProcessMemory*:Emitter*:Drain*:*Exceptions*';
  assert.match(inMachine([built('tests/unit_tests'), '--gtest_brief=1', `--gtest_filter=${suites}`]), /PASSED +\] \d\d tests/);
});

// An emulated thread that calls dlopen or sleeps in a handler is never seen outside libc, so those cases are left out.
for (const [file, cases, count] of [
  ['attach_safety', 'harm: (registers|malloc|fork|urgent)|timed wait|signal that comes|default action', 7],
  ['native', 'stacks get through|children of _Fork|takes our signal', 3],
  ['embedding', 'child of a fork|signal handler is counted|act as one', 3],
  ['files', 'unwinding records', 1],
]) {
  fullTest(`cases of ${file}.test.mjs pass on Debian's kernel, with perf events and ptrace`, () => {
    const node = [path.join(tools, 'arm64-node/node24/bin/node'), '--test-reporter=tap', `--test-name-pattern=${cases}`];
    assert.match(inMachine(['env', `JITSCOPE_BUILD=${built('.')}`, ...node, path.join(root, `tests/e2e/${file}.test.mjs`)]), new RegExp(`^# pass ${count}$`, 'm'));
  });
}
