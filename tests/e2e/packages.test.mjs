// Builds and profiles the example outside the checkout, from each way in which jitscope is delivered.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';
import { Recording, assertAtLeast, build, fullTestWith, node, onPath, program, record, root, scratch, succeed } from './harness.mjs';

const BUILD_TIMEOUT_MS = 900_000;

function pack(generator, suffix) {
  const folder = scratch();
  succeed(['cpack', '-G', generator, '-B', folder], { cwd: build });
  return path.join(folder, fs.readdirSync(folder).find((name) => name.endsWith(suffix)));
}

function buildProject(source, ...options) {
  const folder = scratch();
  succeed(['cmake', '-G', 'Ninja', '-S', source, '-B', folder, ...options]);
  succeed(['cmake', '--build', folder, '--parallel', String(os.availableParallelism())], { timeout: BUILD_TIMEOUT_MS });
  return folder;
}

function assertProfiles(jitscope, tinyJit) {
  const cwd = scratch();
  const json = (command) => JSON.parse(succeed([jitscope, command, '--json'], { cwd }).stdout);
  succeed([jitscope, 'record', '--calls', '--', tinyJit], { cwd });
  assert.equal(json('calls').rows.find(({ name }) => name === 'fib').calls, 32310444);
  const top = json('top');
  assertAtLeast(top.rows.find(({ name, kind }) => name === 'main' && kind === 'managed').total / top.total, 0.97);
  assertAtLeast(json('jit').moves, 50);
  assert.match(succeed([jitscope, 'view', '-o', '-'], { cwd }).stdout, /Flame graph/);
}

const libraryOf = (file) => fs.realpathSync(/libjitscope\.so\.1 => (.*) \(/.exec(succeed(['ldd', file]).stdout)[1]);

test('the example is built and profiled from the unpacked .deb', () => {
  const deb = pack('DEB', '.deb');
  const unpacked = scratch();
  succeed(['dpkg-deb', '-x', deb, unpacked]);
  const prefix = path.join(unpacked, 'usr');
  const docs = path.join(prefix, 'share/doc/jitscope');
  const tinyJit = path.join(buildProject(path.join(docs, 'examples/tiny_jit'), `-DCMAKE_PREFIX_PATH=${prefix}`), 'tiny_jit');
  assert.ok(libraryOf(tinyJit).startsWith(prefix));
  assertProfiles(path.join(prefix, 'bin/jitscope'), tinyJit);

  assert.match(succeed(['dpkg-deb', '-f', deb, 'Depends']).stdout, /^libc6 \(>= 2\.\d+\)\n$/);
  assert.match(succeed(['dpkg-deb', '-I', deb, 'shlibs']).stdout, /^libjitscope 1 jitscope \(>= [\d.]+\)\n$/);
  assert.match(fs.readFileSync(path.join(docs, 'notices/debian-sources.txt'), 'utf8'), /^elfutils=\d/m);
  for (const name of ['libstdc++6', 'libcli11-dev', 'libdw-dev', 'libiberty-dev', 'libprotozero-dev', 'libre2-dev', 'libzydis-dev', 'rapidjson-dev']) {
    assert.match(fs.readFileSync(path.join(docs, 'notices', `${name}.txt`), 'utf8'), /copyright/i);
  }
});

test('the tarball works from any folder: for Node, and for C through pkg-config and CMake', () => {
  // pkg-config cannot give a shell a path with spaces.
  const prefix = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'jitscope-')));
  process.on('exit', () => fs.rmSync(prefix, { recursive: true }));
  succeed(['tar', '-xf', pack('TGZ', '.tar.gz'), '--strip-components=1', '-C', prefix]);

  const link = path.join(scratch(), 'jitscope');
  fs.symlinkSync(path.join(prefix, 'bin/jitscope'), link);
  const recording = new Recording();
  succeed([link, 'record', '-o', recording.file, '--', node, program('split.cjs')]);
  assert.ok(recording.top().rows.some(({ kind }) => kind === 'managed'));
  assert.ok(libraryOf(path.join(prefix, 'lib/jitscope/v8.so')).startsWith(prefix));

  const cwd = scratch();
  fs.copyFileSync(path.join(root, 'tests/hosts/c_api.c'), path.join(cwd, 'host.c'));
  const env = { PKG_CONFIG_PATH: path.join(prefix, 'lib/pkgconfig'), LD_LIBRARY_PATH: path.join(prefix, 'lib') };
  succeed(['sh', '-c', 'cc host.c -o shared $(pkg-config --cflags --libs jitscope)'], { cwd, env });
  succeed(['sh', '-c', 'cc host.c -o static -static $(pkg-config --static --cflags --libs jitscope)'], { cwd, env });
  fs.writeFileSync(
    path.join(cwd, 'CMakeLists.txt'),
    `cmake_minimum_required(VERSION 3.20)
     project(host C)
     find_package(jitscope 0.2 REQUIRED)
     add_executable(host host.c)
     target_link_libraries(host PRIVATE jitscope::static)`,
  );
  const built = path.join(buildProject(cwd, `-DCMAKE_PREFIX_PATH=${prefix}`), 'host');
  for (const host of [path.join(cwd, 'shared'), path.join(cwd, 'static'), built]) {
    assert.match(record([host], { env }).stdout, /attach=0 recording=1 good=0/, host);
  }
});

fullTestWith(onPath('git'), 'git', 'the example is built from a git URL with the library alone, and profiled', () => {
  const repository = scratch();
  for (const name of ['CMakeLists.txt', 'cmake', 'include', 'src']) fs.cpSync(path.join(root, name), path.join(repository, name), { recursive: true });
  const git = (...words) => succeed(['git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...words], { cwd: repository });
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '--no-gpg-sign', '-m', 'Copy');

  const project = scratch();
  fs.cpSync(path.join(root, 'examples/tiny_jit'), path.join(project, 'tiny_jit'), { recursive: true });
  fs.writeFileSync(
    path.join(project, 'CMakeLists.txt'),
    `cmake_minimum_required(VERSION 3.25)
     project(user CXX)
     include(FetchContent)
     FetchContent_Declare(jitscope GIT_REPOSITORY "file://${repository}" GIT_TAG main OVERRIDE_FIND_PACKAGE)
     add_subdirectory(tiny_jit)`,
  );
  const withoutPackages = ['PkgConfig', 'ZLIB', 'fmt', 'CLI11'].map((name) => `-DCMAKE_DISABLE_FIND_PACKAGE_${name}=ON`);
  const folder = buildProject(project, ...withoutPackages);
  assert.deepEqual(fs.readdirSync(path.join(folder, '_deps/jitscope-build/src')).sort(), ['arch', 'base', 'capture', 'codemap', 'elf', 'format', 'injection', 'perf_files']);
  const tinyJit = path.join(folder, 'tiny_jit/tiny_jit');
  assert.ok(libraryOf(tinyJit).startsWith(folder));
  assertProfiles(path.join(build, 'bin/jitscope'), tinyJit);
});
