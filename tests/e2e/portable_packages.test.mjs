// The tarball and the npm package need only glibc, and the npm package works as Node developers use it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Recording, assertSplit, build, dart, fullTestWith, node, onPath, program, run, scratch, succeed, testWith, tool } from './harness.mjs';

const packed = {};
function pack(generator, suffix) {
  if (!packed[generator]) {
    const folder = scratch();
    succeed(['cpack', '-G', generator, '-B', folder], { cwd: build });
    packed[generator] = path.join(folder, fs.readdirSync(folder).find((name) => name.endsWith(suffix)));
  }
  return packed[generator];
}
const tarball = () => pack('TGZ', '.tar.gz');
const npmPackage = () => pack('External', '.tgz');

function unpack(archive, folder = scratch()) {
  succeed(['tar', '-xf', archive, '--strip-components=1', '-C', folder]);
  return folder;
}

function writeProject(folder) {
  for (const name of ['split.cjs', 'burn.cjs']) fs.copyFileSync(program(name), path.join(folder, name));
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ private: true, scripts: { test: 'node split.cjs', fail: 'node -e "process.exit(7)"' } }));
  return folder;
}

const offline = { npm_config_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false', npm_config_update_notifier: 'false' };

test('each binary of the tarball and the npm package needs only glibc 2.35 and its neighbours', () => {
  for (const prefix of [unpack(tarball()), unpack(npmPackage())]) {
    const files = fs.readdirSync(prefix, { recursive: true }).map((name) => path.join(prefix, name));
    const binaries = files.filter((file) => fs.statSync(file).isFile() && fs.readFileSync(file).subarray(0, 4).toString() === '\x7fELF');
    for (const name of [/bin\/jitscope$/, /libjitscope\.so\.1$/, /v8\.so$/, /spidermonkey-102\.so$/, /spidermonkey-140\.so$/, /libZydis\.so\./]) assert.ok(binaries.some((file) => name.test(file)), name);
    for (const file of binaries) {
      for (const [, name, found] of succeed(['ldd', file]).stdout.matchAll(/(\S+) => (.*?)(?: \(0x.*)?$/gm)) {
        assert.ok(/^lib[cm]\.so\.6$/.test(name) || found.startsWith(prefix), `${file} needs ${name}: ${found}`);
      }
      for (const [, minor] of succeed(['objdump', '-p', file]).stdout.matchAll(/GLIBC_2\.(\d+)/g)) assert.ok(minor <= 35, `${file} needs glibc 2.${minor}`);
    }
    // A library that the program loads later, such as libcurl, must not bind to the program's copy of zlib.
    assert.doesNotMatch(succeed(['nm', '-D', '--defined-only', path.join(prefix, 'bin/jitscope')]).stdout, /inflate|ZSTD_|lzma_|elf_/);
  }
});

test('no built binary looks for libraries in the working folder', () => {
  for (const name of ['bin/jitscope', 'lib/jitscope/v8.so']) {
    const [, folders] = /RUNPATH +(.*)/.exec(succeed(['objdump', '-p', path.join(build, name)]).stdout);
    for (const folder of folders.split(':')) assert.match(folder, /^\$ORIGIN/);
  }
});

testWith(dart, 'Dart', "an agent loads the package's own Zydis", () => {
  const prefix = unpack(npmPackage());
  const cwd = scratch();
  fs.writeFileSync(path.join(cwd, 'maps.dart'), "import 'dart:io';\nvoid main() => print(File('/proc/self/maps').readAsLinesSync().where((line) => line.contains('Zydis')).first);");
  assert.ok(succeed([path.join(prefix, 'bin/jitscope'), 'record', '--calls', '--', dart, 'maps.dart'], { cwd }).stdout.includes(`${prefix}/lib/jitscope/libZydis`));
});

test('npx jitscope records npm test in another project, and passes on the exit status and signals', async (context) => {
  const options = { cwd: writeProject(scratch()), env: { ...process.env, ...offline, NODE_TEST_CONTEXT: undefined, npm_config_cache: scratch(), PATH: `${path.dirname(node)}:${process.env.PATH}` } };
  succeed(['npm', 'install', '--save-dev', npmPackage()], options);
  succeed(['npx', 'jitscope', 'record', '--', 'npm', 'test'], options);
  const recording = new Recording(path.join(options.cwd, 'profile.jitscope'));
  assert.ok(recording.top().row('sixty').self > recording.top().row('ten').self);
  assert.match(succeed(['npx', 'jitscope', 'view', '-o', '-'], options).stdout, /Flame graph/);
  assert.equal(run(['npx', 'jitscope', 'record', '--', 'npm', 'run', 'fail'], options).status, 7);

  const waiting = "for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => (console.log(name), process.exit(8))); console.log('ready'); setInterval(() => {}, 1000)";
  for (const [command, signal] of [[['npx', 'jitscope'], 'SIGINT'], [['node_modules/.bin/jitscope'], 'SIGTERM']]) {
    const child = spawn(command[0], [...command.slice(1), 'record', '--', 'node', '-e', waiting], { ...options, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    const closed = once(child, 'close');
    context.after(() => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL'));
    await once(child.stdout, 'data');
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    // Ctrl-C goes to the group. npx's shell gets it too, and decides npx's status.
    process.kill(signal === 'SIGINT' ? -child.pid : child.pid, signal);
    const [status] = await closed;
    assert.equal(output, `${signal}\n`);
    if (signal === 'SIGTERM') assert.equal(status, 8);
    assert.equal(recording.json('info').complete, true);
  }
});

const nodePrefix = tool('node24', 'node') && path.dirname(path.dirname(tool('node24', 'node')));
fullTestWith(process.getuid() === 0 && onPath('debootstrap') && nodePrefix && dart, 'root, debootstrap, Node 24 or Dart', 'both packages work in a bare root of Debian 13', () => {
  // debootstrap takes no path with a space.
  const root = fs.mkdtempSync('/var/tmp/jitscope-root-');
  process.on('exit', () => run(['rm', '-rf', '--one-file-system', root]));
  succeed(['debootstrap', '--variant=minbase', 'trixie', root], { timeout: 900_000 });
  // Even a bare root has some of the libraries that the packages must not need.
  const libraries = path.join(root, 'usr/lib/x86_64-linux-gnu');
  for (const name of fs.readdirSync(libraries)) if (/^lib(stdc\+\+|gcc_s|z|zstd|lzma|bz2|elf|dw)[.-]/.test(name)) fs.rmSync(path.join(libraries, name));

  for (const name of ['opt/jitscope', 'project']) fs.mkdirSync(path.join(root, name));
  unpack(tarball(), path.join(root, 'opt/jitscope'));
  succeed(['cp', '-a', nodePrefix, path.join(root, 'opt/node')]);
  succeed(['cp', '-a', path.dirname(path.dirname(dart)), path.join(root, 'opt/dart')]);
  const project = writeProject(path.join(root, 'project'));
  fs.copyFileSync(npmPackage(), path.join(project, 'jitscope.tgz'));
  fs.writeFileSync(path.join(project, 'once.dart'), 'void once() {}\nvoid main() => once();');
  const inside = (script) =>
    run(['unshare', '--mount', 'sh', '-c', 'mount -t proc proc "$0/proc" && exec chroot "$0" /bin/sh -c "$1"', root, `cd /project; PATH=/opt/node/bin:/usr/bin; ${script}`], { env: { ...offline, HOME: '/root', TMPDIR: '/tmp', npm_config_cache: '/tmp/npm' } });
  const output = (script) => {
    const result = inside(script);
    assert.equal(result.status, 0, result.stderr);
    return result.stdout;
  };

  output('/opt/jitscope/bin/jitscope record -- node split.cjs');
  assert.match(output('/opt/jitscope/bin/jitscope top --focus "^sixty$"'), /sixty +split\.cjs/);
  assertSplit(new Recording(path.join(project, 'profile.jitscope')));
  assert.match(output('/opt/jitscope/bin/jitscope record --calls -- /opt/dart/bin/dart once.dart && /opt/jitscope/bin/jitscope calls'), /once +once\.dart/);

  output('npm install --save-dev ./jitscope.tgz');
  assert.match(output('npx jitscope record -- npm test && npx jitscope top'), /sixty +split\.cjs/);
  assert.equal(inside('npx jitscope record -- npm run fail').status, 7);
});
