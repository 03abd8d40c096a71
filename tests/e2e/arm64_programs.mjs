// The runtimes for arm64 that scripts/test and scripts/test-all unpack, and how qemu-user runs them. The cross build
// records them, and this machine's build reads the recordings.
import fs from 'node:fs';
import path from 'node:path';
import { build, foreignPrograms, tools } from './harness.mjs';

export const sysroot = path.join(tools, 'debian/arm64');
export const armJitscope = path.join(build, 'arm64/bin/jitscope');

// Nothing tells this machine's kernel how to run arm64 programs, so each command names qemu. It must be a static one,
// which leaves LD_PRELOAD to its guest. Its own algorithm for signing return addresses is far faster than Arm's.
const qemu = path.join(tools, 'debian/qemu/usr/bin/qemu-aarch64-static');
const emulator = [qemu, '-L', sysroot, '-cpu', 'max,pauth-impdef=on,sve=off', '-E', `MONO_CFG_DIR=${sysroot}/etc`];
const recorder = [...emulator, armJitscope, 'record', '--sampler', 'timer']; // qemu-user has no perf events.

function runtime(name, file, major) {
  foreignPrograms.set(file, { emulator, recorder });
  return { label: `${name} for arm64`, major, path: [qemu, armJitscope, file].every(fs.existsSync) ? file : undefined };
}

export const armNode = (major) => runtime(`Node ${major}`, path.join(tools, `arm64-node/node${major}/bin/node`), major);
export const armMono = runtime('Mono', path.join(sysroot, 'usr/bin/mono'));
export const armJava = runtime('Java', path.join(sysroot, 'usr/lib/jvm/java-17-openjdk-arm64/bin/java'), 17);
export const armGjs = runtime('gjs', path.join(sysroot, 'usr/bin/gjs'), 102);
