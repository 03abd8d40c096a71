// `top --live`, in a terminal of tmux's and into a pipe.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { detached, startTarget } from './attach_harness.mjs';
import { assertAtLeast, assertNear, binary, eventually, fileWith, host, node, onPath, program, run, scratch, succeed, testWith } from './harness.mjs';

const quoted = (...words) => words.map((word) => `'${word}'`).join(' ');

// It splits its time 60/30/10 until it is ended.
const endless = fileWith(`
  const make = (name, steps) => (0, eval)(\`(function \${name}() { let x = 0; for (let i = 0; i < \${steps}; i++) x = (Math.imul(x, 7) ^ i) | 0; return x; })\`);
  const parts = [make('sixty', 6e5), make('thirty', 3e5), make('ten', 1e5)];
  function all() { for (const part of parts) globalThis.sink = part(); }
  require('fs').writeFileSync(process.argv[2], \`\${process.pid} \${process.ppid}\`);
  console.log('hello from the program');
  (function turn() { for (let i = 0; i < 20; i++) all(); setImmediate(turn); })();`, 'endless.cjs');

const UNITS = { ns: 1e-9, µs: 1e-6, us: 1e-6, ms: 1e-3, s: 1 };

/** The rows of a table, with shares in percent and times in seconds. */
function rowsIn(text) {
  return [...text.matchAll(/^ *([\d.]+)% +([\d.]+)% +([\d.]+) (\S+) +([\d.]+) (\S+) {2}(\S+)/gm)].map((match) => ({
    name: match[7], share: Number(match[1]), totalShare: Number(match[2]), self: match[3] * UNITS[match[4]], total: match[5] * UNITS[match[6]],
  }));
}

const selfOf = (text, name) => rowsIn(text).find((row) => row.name === name)?.self ?? 0;

function assertKnownSplit(text, key) {
  const parts = ['sixty', 'thirty', 'ten'].map((name) => rowsIn(text).find((row) => row.name === name)[key]);
  parts.forEach((part, i) => assertNear((100 * part) / (parts[0] + parts[1] + parts[2]), [60, 30, 10][i], key === 'self' ? 4 : 12, text));
}

/** An interactive shell in a new folder, in a tmux server of its own. */
async function terminal(context) {
  const folder = scratch();
  const socket = path.join(scratch(), 'tmux');
  const tmux = (...words) => succeed(['tmux', '-u', '-f', '/dev/null', '-S', socket, ...words], { env: { TMUX: undefined } }).stdout;
  // Unlike bash, dash does not repair the terminal's modes after a command.
  tmux('new-session', '-d', '-x', '110', '-y', '30', '-c', folder, 'env', `TMPDIR=${folder}`, 'PS1=ready> ', 'ENV=', 'sh', '-i');
  context.after(() => tmux('kill-server'));
  const show = (format) => tmux('display', '-p', format).trim();
  const state = () => [show('#{alternate_on} #{cursor_flag} #{wrap_flag}'), succeed(['stty', '-g', '-F', show('#{pane_tty}')]).stdout];
  const screen = () => tmux('capture-pane', '-p');
  await eventually(() => screen().includes('ready>'));
  const original = state();
  return {
    folder, tmux, screen,
    history: () => tmux('capture-pane', '-p', '-J', '-S', '-'),
    type: (line) => tmux('send-keys', line, 'Enter'),
    isRestored: () => `${state()}` === `${original}`,
    async until(condition) {
      let text;
      await eventually(() => condition((text = screen())));
      return text;
    },
  };
}

/** Starts `top --live` on the endless program. Returns the pids of that program and of jitscope. */
async function watch(context, shell) {
  const pids = path.join(scratch(), 'pids');
  shell.type(`clear; ${quoted(binary, 'top', '--live', '--', node, endless, pids)}; echo "status $?"`);
  await shell.until((text) => selfOf(text, 'sixty') > 0);
  const [pid, parent] = fs.readFileSync(pids, 'utf8').split(' ').map(Number);
  return { pid, parent };
}

const testInTerminal = (name, body) => testWith(onPath('tmux'), 'tmux', name, body);

testInTerminal('the live view has the known shares, sorts, resets, follows a resize, and leaves nothing behind', async (context) => {
  const shell = await terminal(context);
  const { pid } = await watch(context, shell);
  const text = await shell.until((now) => selfOf(now, 'sixty') > 1.2);
  assert.deepEqual(rowsIn(text).slice(0, 3).map((row) => row.name), ['sixty', 'thirty', 'ten']);
  assertKnownSplit(text, 'self');
  assertKnownSplit(text, 'share');
  assert.ok(!text.includes('hello') && !shell.isRestored());

  shell.tmux('send-keys', '4');
  const byTotal = rowsIn(await shell.until((now) => now.includes('*total time') && now.includes('q quit')));
  assert.ok(byTotal.every((row, i) => i === 0 || row.total <= byTotal[i - 1].total));
  assertAtLeast(byTotal.find((row) => row.name === 'all').totalShare, 85);

  shell.tmux('send-keys', 'o');
  const own = await shell.until((now) => now.includes('own time') && now.includes('q quit'));
  assert.ok(byTotal.some((row) => row.name.includes('node::')) && !own.includes('node::'));

  shell.tmux('send-keys', '3', 'o', 'r');
  await shell.until((now) => selfOf(now, 'sixty') > 0 && selfOf(now, 'sixty') < 1.2);

  shell.tmux('resize-window', '-x', '60', '-y', '8');
  const small = await shell.until((now) => /^node .*…\n(.*\n){6}1-4 sort.*\n$/.test(now));
  assert.deepEqual(rowsIn(small).map((row) => row.name), ['sixty', 'thirty', 'ten']);

  shell.tmux('resize-window', '-x', '110', '-y', '30');
  shell.tmux('send-keys', 'q');
  await shell.until((now) => /^status 0$/m.test(now));
  assert.ok(shell.isRestored());
  assert.match(shell.history(), /^hello from the program\n[^]* sixty /m);
  assert.deepEqual([fs.existsSync(`/proc/${pid}`), fs.readdirSync(shell.folder)], [false, []]);
});

testInTerminal('the terminal is restored at Ctrl-Z, Ctrl-C, the end of the program, and a fatal signal', async (context) => {
  const shell = await terminal(context);
  await watch(context, shell);
  shell.tmux('send-keys', 'C-z');
  await shell.until((now) => /^status 148$/m.test(now));
  assert.ok(shell.isRestored());
  shell.type('fg');
  await shell.until((now) => now.includes('q quit'));
  assert.ok(!shell.isRestored());
  shell.tmux('send-keys', 'C-c');
  await shell.until((now) => /ready>\n*$/.test(now));
  assert.ok(shell.isRestored());

  for (const [whom, signal, status] of [['pid', 'SIGKILL', 137], ['parent', 'SIGALRM', 142]]) {
    shell.type('clear');
    await shell.until((now) => !now.includes('sixty'));
    const pids = await watch(context, shell);
    process.kill(pids[whom], signal);
    if (whom === 'parent') process.kill(pids.pid, 'SIGKILL');
    await shell.until((now) => now.includes(`status ${status}\n`));
    assert.ok(shell.isRestored(), signal);
  }
});

test('without a terminal, tables are printed one after another', () => {
  const cwd = scratch();
  const { stdout } = succeed([binary, 'top', '--live', '--limit', '5', '--', node, program('split.cjs')], { cwd, env: { TMPDIR: cwd } });
  const tables = stdout.split(/^node .*split.cjs$/m).slice(1);
  assertAtLeast(tables.length, 2);
  assert.equal(rowsIn(tables.at(-1)).length, 5);
  assertKnownSplit(tables.at(-1), 'self');
  assert.deepEqual([stdout.includes('\x1b'), fs.readdirSync(cwd)], [false, []]);
});

test("a closed pipe ends the view, and the program's names stay text", () => {
  const script = 'const name = "a\\x1b[2Jb"; const { [name]: work } = { [name]() { for (;;); } }; work(); // \x1b[2J';
  const { stdout } = succeed(['sh', '-c', '"$@" | head -n 8', 'sh', binary, 'top', '--live', '--', node, '-e', script]);
  assert.ok(stdout.includes('\\u001b[2J') && !stdout.includes('\x1b'), stdout);
});

test('top --live passes the exit status on, and refuses what it cannot do', () => {
  assert.equal(run([binary, 'top', '--live', '--', node, '-e', 'process.exit(process.argv[1] === "--calls=x" ? 7 : 1)', '--', '--calls=x']).status, 7);
  assert.equal(run([binary, 'top', '--live', '--', 'no-such-command']).status, 127);
  for (const [words, message] of [[['--live'], /a process id, or a command/], [['--live', 'a.jitscope'], /a process id/], [['--live', '--json', '--', 'true'], /excludes/], [['--wall'], /requires --live/]]) {
    const { status, stderr } = run([binary, 'top', ...words]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

testInTerminal('top --live PID has the known shares of a running process, and detaches at q', async (context) => {
  const target = await startTarget(context, [host('attach_target'), 'split', 'answer']);
  const shell = await terminal(context);
  shell.type(`${quoted(binary, 'top', '--live', target.pid)}; echo "status $?"`);
  assertKnownSplit(await shell.until((text) => selfOf(text, 'sixty') > 0.6 && text.includes('q quit')), 'self');
  assert.match(run([binary, 'snapshot', `${target.pid}`]).stderr, /writes no file/);
  shell.tmux('send-keys', 'q');
  await shell.until((text) => /^status 0$/m.test(text));
  await detached(target.pid);
  assert.deepEqual([shell.isRestored(), fs.readdirSync(shell.folder)], [true, []]);

  const { stdout } = succeed([binary, 'top', '--live', `${target.pid}`, '--duration', '0.5', '--focus', '^thirty$']);
  assert.deepEqual(rowsIn(stdout).map((row) => row.name).filter((name) => /^(sixty|thirty|ten)$/.test(name)), ['thirty']);
  assert.notEqual(await target.ask(), undefined);
});
