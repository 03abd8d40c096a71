// Runtimes for arm64 under qemu-user, each with the programs and the answers of its own file here.
import { armGjs, armJava, armMono, armNode } from '../arm64_programs.mjs';
import { testsAll } from '../harness.mjs';
import javas from './java.mjs';
import monos from './mono.mjs';
import nodes from './node.mjs';
import spidermonkeys from './spidermonkey.mjs';

function emulated({ label, path }, native, programs, rounds) {
  const version = { label, needed: path };
  for (const name of Object.keys(native).filter((key) => !(key in version))) {
    const [first] = [native[name]].flat();
    version[name] = first && programs.includes(name) ? { ...first, command: (...args) => [path, ...first.command(...args).slice(1)] } : null;
  }
  // Code that runs once, such as a compiler's, costs far more under translation than a hot loop does.
  const { command } = version.split;
  Object.assign(version.split, { command: () => [...command(), `${rounds}`], leastShare: 0.7 });
  if (version.calls) version.calls.isEmulated = true;
  return version;
}

const SHORT = ['split', 'objects', 'knownHeap', 'calls'];
const LONG = [...SHORT, 'dropped']; // Not `depths`, which compares speeds.

const versions = testsAll
  ? [
      ...[20, 22, 24, 26].map((major) => emulated(armNode(major), nodes[0], LONG, 32)),
      emulated(armMono, monos[0], LONG, 16),
      emulated(armGjs, spidermonkeys[0], LONG, 16),
      emulated(armJava, javas[0], LONG, 40),
    ]
  : [emulated(armNode(24), nodes[0], SHORT, 32)];

export default process.arch === 'arm64' ? [] : versions;
