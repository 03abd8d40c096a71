// With `node --import` and this file, a test file runs its cases for each Node, Mono, Java and gjs on those for arm64.
import { armGjs, armJava, armMono, armNode } from './arm64_programs.mjs';
import { javas, monos, nodes } from './harness.mjs';
import { engines } from './runtimes/spidermonkey.mjs';

nodes.splice(0, Infinity, ...[20, 22, 24, 26].map(armNode));
monos.splice(0, Infinity, armMono);
javas.splice(0, Infinity, armJava);
engines.splice(0, Infinity, { ...engines[0], label: armGjs.label, gjs: armGjs.path });
