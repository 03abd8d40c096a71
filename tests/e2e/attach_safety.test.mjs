// Attaching must not harm the program, wherever its threads are. attach_target.c checks itself, and says "harmed".
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attach, cycle, cycleCount, descriptorsOf, detached, procText, recordWork, startRecorder, startTarget } from './attach_harness.mjs';
import { assertAtLeast, eventually, fileWith, host, onPath, recordServer, root, scratch, succeed, testsAll, testWith } from './harness.mjs';

const target = host('attach_target');
const briefly = ['--duration', '0.02'];
const statusOf = (pid, field) => new RegExp(`^${field}:\\s*(\\S+)`, 'm').exec(procText(pid, 'status'))[1];
const isBlocked = (pid) => /^\d+ 0x/.test(procText(pid, 'syscall'));
const isRoot = process.getuid() === 0;

async function assertRuns(program) {
  const switches = () => Number(statusOf(program.pid, 'voluntary_ctxt_switches')) + Number(procText(program.pid, 'stat').split(') ')[1].split(' ')[11]);
  const before = switches();
  await eventually(() => program.child.exitCode !== null || program.child.signalCode !== null || switches() > before + 2);
  if (program.child.exitCode !== null || program.child.signalCode !== null) assert.fail(`${program.child.signalCode} ${await program.nextLine()}`);
}

test(`a loaded program survives ${cycleCount} attaches, and keeps nothing from each`, async (context) => {
  const workers = ['malloc', 'dlopen', 'registers', 'nanosleep', 'poll', 'select', 'epoll', 'futex', 'threads=1', 'fork', 'urgent', 'sigwait=0'];
  const program = await startTarget(context, [target, ...workers, 'answer']);
  assert.equal(await program.ask(), 'ok');
  const lasting = () => [descriptorsOf(program.pid).filter((name) => !name.includes('libresolv') && !name.includes('ld.so.cache') && !name.endsWith(' ')), statusOf(program.pid, 'SigCgt')];
  const before = lasting();
  const sizes = [];
  await cycle(program, {
    flags: [[], ['--wall'], ['--sampler', 'timer']],
    async check(turn) {
      assert.equal(await program.ask(), 'ok', `cycle ${turn}`);
      sizes.push(Number(statusOf(program.pid, 'RssAnon')) + Number(statusOf(program.pid, 'RssShmem')));
    },
  });
  assert.deepEqual(lasting(), before);
  // The first cycles touch the library's pages, and fill glibc's caches of stacks and arenas.
  const growth = Math.min(...sizes.slice(-3)) - Math.max(...sizes.slice(0, sizes.length / 2));
  assert.ok(growth < 256, `it grew by ${growth} KiB: ${sizes}`);
});

// With one thread, we have no other to choose.
for (const worker of ['registers', 'malloc', 'dlopen', 'handler', 'fork', 'urgent']) {
  test(`the only thread of a program is borrowed without harm: ${worker}`, async (context) => {
    for (let round = 0; round < (testsAll ? 20 : 1); ++round) {
      const program = await startTarget(context, [target, worker]);
      for (let turn = 0; turn < 2; ++turn) {
        await attach(program.pid, briefly);
        await assertRuns(program);
      }
      program.child.kill('SIGKILL');
    }
  });
}

test('a timed wait neither fails nor ends early, and does not start over', async (context) => {
  await Promise.all(['nanosleep', 'poll', 'select', 'futex', 'epoll'].map(async (call) => {
    const program = await startTarget(context, [target, `${call}=5000`]);
    const start = Date.now();
    await eventually(() => Date.now() > start + 1500);
    await attach(program.pid, briefly);
    const line = await program.nextLine();
    assert.match(line, /^waited/, call);
    assert.ok(Number(line.split(' ')[1]) < 6400, `${call}: ${line}`);
  }));
});

test('a signal that comes while the thread is borrowed ends its system call, unless the handler asks for a restart', async (context) => {
  for (const [worker, expected] of [['read=0', 'interrupted'], ['read=1', 'read']]) {
    const program = await startTarget(context, [host('attach_target_calloc'), worker]);
    await eventually(() => isBlocked(program.pid));
    await attach(program.pid, briefly);
    assert.equal(await program.ask(), expected);
  }
});

test("the default action of SIGURG is back after a detach, and a signal thread gets none of ours", async (context) => {
  const program = await startTarget(context, [target, 'split', 'sigwait=0', 'sigwait=1000000', 'answer']);
  const caught = statusOf(program.pid, 'SigCgt');
  await recordWork(program.pid, 0.3);
  assert.deepEqual([program.child.exitCode, statusOf(program.pid, 'SigCgt')], [null, caught]);
});

for (const worker of ['registers', 'nanosleep']) {
  test(`the recorder can die at any step of the injection: ${worker}`, async (context) => {
    const program = await startTarget(context, [target, worker]);
    const descriptors = descriptorsOf(program.pid);
    let step = 1;
    for (; ; ++step) {
      const prefix = ['env', `LD_PRELOAD=${host('libdie_at_call.so')}`, `DIE_AT=${step}`];
      const { status, stderr } = await startRecorder(program.pid, briefly, { prefix }).finished;
      await assertRuns(program);
      assert.equal(statusOf(program.pid, 'TracerPid'), '0');
      if (status === 0) break;
      assert.equal(status, null, stderr);
    }
    assertAtLeast(step, 12, 'the number of steps');
    await detached(program.pid);
    assert.deepEqual([descriptorsOf(program.pid), statusOf(program.pid, 'Threads')], [descriptors, '1']);
  });
}

async function assertRefused(program, message, options) {
  const state = () => [procText(program.pid, 'maps'), statusOf(program.pid, 'Threads'), descriptorsOf(program.pid)];
  await eventually(() => !procText(program.pid, 'status').includes('State:\tR'));
  const before = state();
  const recording = await attach(program.pid, briefly, { status: 125, ...options });
  assert.match(recording.stderr, message);
  assert.deepEqual([state(), fs.readdirSync(path.dirname(recording.file))], [before, []]);
}

function compile(source, ...compiler) {
  const file = fileWith(source, 'program.c');
  succeed([...compiler, '-o', `${file}.out`, file]);
  return `${file}.out`;
}

const echo = '#include <unistd.h>\nint main(void) { char byte; while (write(1, "ok\\n", 3) == 3 && read(0, &byte, 1) == 1); }';
const echo32 = `__asm__(".globl _start; _start: mov $4, %eax; mov $1, %ebx; mov $text, %ecx; mov $3, %edx; int $128;"
  "mov $3, %eax; xor %ebx, %ebx; mov %esp, %ecx; mov $1, %edx; int $128; dec %eax; jz _start; mov $1, %eax; int $128; text: .ascii \\"ok\\\\n\\"");`;

/** A command that runs `program` on a copy of glibc, in which `version` has another name. */
function withGlibcWithout(version, program) {
  const folder = scratch();
  const [libc, loader] = succeed(['ldd', program]).stdout.match(/\/\S+/g).map((file) => {
    const copy = path.join(folder, path.basename(file));
    fs.writeFileSync(copy, fs.readFileSync(file, 'latin1').replaceAll(version, version.replace('.', '_')), { encoding: 'latin1', mode: 0o755 });
    return copy;
  });
  return [loader, '--preload', path.basename(libc), '--library-path', folder, program];
}

for (const [kind, command, message] of [
  ['a static executable', () => [compile(echo, 'cc', '-static')], /static executable/],
  ['a static executable that is position-independent', () => [compile(echo, 'cc', '-static-pie')], /static executable/],
  ['a program on musl', () => [compile(echo, 'musl-gcc')], /linked to musl/],
  ['a 32-bit program', () => [compile(echo32, 'cc', '-m32', '-nostdlib', '-static')], /32-bit/],
  ['a program on an old glibc', () => withGlibcWithout('GLIBC_2.35', compile(echo, 'cc')), /glibc is too old: jitscope needs GLIBC_2.35/],
  ['a program whose seccomp filter kills for timer_create', () => [target, 'kill-for=222', 'answer'], isRoot ? /filter forbids timer_create/ : /--trust-seccomp/],
]) {
  test(`${kind} is refused, and left as it was`, async (context) => {
    const program = await startTarget(context, command());
    await assertRefused(program, message);
    assert.equal(await program.ask(), 'ok');
  });
}

test('a program that was started through the dynamic loader can be attached to', async (context) => {
  const program = await startTarget(context, withGlibcWithout('GLIBC_9.9', compile(echo, 'cc')));
  await attach(program.pid, briefly);
  assert.equal(await program.ask(), 'ok');
});

test('a program survives a filter that kills for every system call that we do not check for', { skip: !isRoot && 'only root can read a filter' }, async (context) => {
  const table = fs.readFileSync(path.join(root, 'src/recorder/target/attach/system_calls.cpp'), 'utf8');
  const calls = /kUsedCalls = \{([^}]*)\}/.exec(table)[1].replaceAll(/NEEDED|TRIED/g, 'ALLOW');
  const launcher = compile(`#include <linux/filter.h>\n#include <linux/seccomp.h>\n#include <sys/prctl.h>\n#include <sys/syscall.h>
    #define ALLOW(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), ${calls} ALLOW(epoll_create1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    __attribute__((constructor)) void confine(void) { prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof steps / sizeof *steps, steps}); }`, 'cc', '-shared', '-fPIC');
  const program = await startTarget(context, [target, 'split', 'nanosleep', 'threads', 'answer'], { cwd: path.dirname(launcher), env: { LD_PRELOAD: `./${path.basename(launcher)}` } });
  assert.equal(statusOf(program.pid, 'Seccomp'), '2');
  (await recordWork(program.pid, 0.2, ['--wall'])).top().row('sixty');
  await detached(program.pid);
  assert.equal(await program.ask(), 'ok');
});

test('a stopped process is refused, and stays stopped', async (context) => {
  const program = await startTarget(context, [target, 'answer']);
  program.child.kill('SIGSTOP');
  await eventually(() => statusOf(program.pid, 'State') === 'T');
  await assertRefused(program, new RegExp(`it is stopped; continue it with .kill -CONT ${program.pid}`));
  assert.equal(statusOf(program.pid, 'State'), 'T');
});

test('a traced process is refused', async (context) => {
  const traced = '#include <stdio.h>\n#include <sys/ptrace.h>\n#include <sys/wait.h>\n#include <unistd.h>\nint main(void) { if (fork() == 0) { ptrace(PTRACE_TRACEME, 0, 0, 0); dprintf(1, "%d\\n", getpid()); getchar(); } wait(0); }';
  const tracer = await startTarget(context, [compile(traced, 'cc')]);
  await assertRefused({ pid: Number(tracer.firstLine) }, new RegExp(`process ${tracer.pid} is tracing it`));
  tracer.child.stdin.end();
});

test('a missing process, a thread, and a process that record has started are refused', async (context) => {
  assert.match((await attach(2 ** 31 - 1, [], { status: 125 })).stderr, /no such process/);
  const { pid } = await startTarget(context, [target, 'poll', 'answer']);
  const thread = fs.readdirSync(`/proc/${pid}/task`).find((tid) => tid !== `${pid}`);
  assert.match((await attach(thread, [], { status: 125 })).stderr, new RegExp(`a thread; its process is ${pid}`));
  const server = await recordServer(context);
  assert.match((await attach(server.pid, [], { status: 125 })).stderr, /`jitscope record` started it/);
});

if (testsAll) {
  test('a program that never leaves libc is refused in the end', async (context) => {
    await assertRefused(await startTarget(context, [target, 'mutex']), /none of its threads came to a safe point/);
  });
}

// Without its capabilities, root is a user like any other.
const unprivileged = isRoot ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : [];

testWith(onPath('setpriv'), 'setpriv', 'a user is told what to do about a process that is not dumpable, or a filter that only root can read', async (context) => {
  const hidden = await startTarget(context, [...unprivileged, target, 'dumpable=0', 'answer']);
  assert.match((await attach(hidden.pid, briefly, { status: 125, prefix: unprivileged })).stderr, /sudo|as root/);

  const filtered = await startTarget(context, [...unprivileged, target, 'kill-for=298', 'split', 'answer']);
  assert.match((await attach(filtered.pid, briefly, { status: 125, prefix: unprivileged })).stderr, /add --trust-seccomp/);
  const recording = await recordWork(filtered.pid, 0.2, ['--trust-seccomp'], { prefix: unprivileged });
  assert.match(recording.stderr, /CPU timers took over/);
  recording.top().row('sixty');
  assert.equal(await filtered.ask(), 'ok');
});
