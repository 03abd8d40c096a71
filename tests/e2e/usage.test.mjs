// The help, the man page, the shells' completions and the troubleshooting page.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { binary, build, onPath, root, run, scratch, succeed, testWith } from './harness.mjs';

const commands = [...succeed([binary, '--help']).stdout.split('Subcommands:')[1].matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name);
const helpOf = (command) => succeed([binary, command, '--help']).stdout;
const examplesOf = (command) => helpOf(command).split('Examples:')[1].trim().split(/\n\s*/);

test('each command has examples, whose options it accepts', () => {
  assert.ok(commands.length > 10);
  for (const example of commands.flatMap(examplesOf)) {
    assert.match(example, /^jitscope \w/);
    // Nothing is on PATH, no file exists and no process has this id, so each stops once it has read its options.
    const { status, stderr } = run(['/bin/sh', '-c', example.replace('jitscope', '"$0"').replace('4242', '2147483647'), binary], { cwd: scratch(), env: { PATH: scratch() } });
    assert.notEqual(status, 2, `${example}\n${stderr}`);
  }
});

testWith(onPath('groff'), 'groff', 'the man page renders without a warning, and has every option and example', () => {
  const { stdout, stderr } = succeed(['groff', '-man', '-ww', '-Tascii', '-P-cbou', '-rLL=200n', path.join(build, 'jitscope.1')]);
  assert.equal(stderr, '');
  for (const command of commands) {
    const section = stdout.split(`\n   ${command}\n`)[1].split(/\n {0,3}\w/)[0];
    const options = [...helpOf(command).matchAll(/^ {2}(?:-\w,)?(--[\w-]+)/gm)].map(([, name]) => name).filter((name) => name !== '--help');
    for (const text of [...options, ...examplesOf(command)]) assert.ok(section.includes(text), `${command}: ${text}`);
  }
});

// A real line editor, on a terminal of its own: it types a line and a tab, and then has the shell print the words.
const TYPIST = `zmodload zsh/zpty; zpty shell "$1"; zpty -w shell "$2; jitscope() { [ \\"\\$1\\" = __complete ] && command jitscope \\"\\$@\\" || echo \\"<<\\$*>\\"'>'; }; echo rea''dy"
zpty -r shell text '*ready*'; shift 2
for line; do zpty -w shell "$line"$'\\t'; zpty -r shell text '*>>*'; print -r -- "\${\${text##*<<}%%>>*}"; done; zpty -d shell`;

const LINES = {
  'jitscope lifet': 'lifetimes',
  'jitscope top --calle': 'top --callers',
  'jitscope export --format spe': 'export --format speedscope',
  'jitscope allocs --by fu': 'allocs --by function',
  'jitscope top only': 'top only.jitscope',
  'jitscope record --hz 99 --rot': 'record --hz 99 --rotate',
  'jitscope record --calls -- mkfif': 'record --calls -- mkfifo',
  'jitscope record -- node only': 'record -- node only.jitscope',
};

function surroundings() {
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'only.jitscope'), '');
  return { cwd, env: { HOME: scratch(), TERM: 'xterm', COMPLETIONS: path.join(root, 'completions'), PATH: `${path.dirname(binary)}:/usr/bin:/bin` } };
}

for (const [shell, setUp] of [
  ['bash --norc -i', 'source "$COMPLETIONS/jitscope.bash"'],
  ['zsh -f -i', 'fpath+=("$COMPLETIONS"); autoload compinit; compinit -u -D'],
]) {
  testWith(onPath('zsh'), 'zsh', `${shell.split(' ')[0]} completes commands, options, choices, files and programs`, () => {
    const lines = { ...LINES, 'jitscope export --format=spe': 'export --format=speedscope' };
    assert.deepEqual(succeed(['zsh', '-f', '-c', TYPIST, 'zsh', shell, setUp, ...Object.keys(lines)], surroundings()).stdout.trim().split('\n'), Object.values(lines));
  });
}

testWith(onPath('fish'), 'fish', 'fish completes the same', () => {
  for (const [line, whole] of Object.entries(LINES)) {
    const { stdout } = succeed(['fish', '-c', 'source "$COMPLETIONS/jitscope.fish"; complete --do-complete $argv[1]', line], surroundings());
    assert.equal(stdout.split(/[\t\n]/)[0], whole.split(' ').at(-1), line);
  }
});

test('each message on the troubleshooting page is one that the source has', () => {
  const files = fs.readdirSync(path.join(root, 'src'), { recursive: true }).filter((name) => /\.(c|cpp|h|cjs)$/.test(name));
  const source = files.map((name) => fs.readFileSync(path.join(root, 'src', name), 'utf8').replaceAll(/"\s*\n\s*"/g, '')).join('\n');
  const rows = [...fs.readFileSync(path.join(root, 'docs/troubleshooting.md'), 'utf8').matchAll(/^\| (`.*?`) \|/gm)];
  assert.ok(rows.length > 20);
  const messages = rows.flatMap(([, cell]) => [...cell.matchAll(/`(.*?)`/g)].flatMap(([, text]) => text.split('…').map((part) => part.trim())));
  assert.deepEqual(messages.filter((text) => !source.includes(text)), []);
});
