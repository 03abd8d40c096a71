// The other readers of heap snapshots, and a snapshot to read, for the tests and the benchmark.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { root, workload } from './product.mjs';

/** @param {string} name */
const peer = (name) => path.join(root, 'bench/peers', name);

/**
 * Commands that take a snapshot and a class, and print its nodes, the root's retained size and the class's.
 * @param {string} node It must be 24 or later.
 * @param {string} folder Where DevTools' worker is bundled.
 * @returns {Record<string, string[]>}
 */
export function heapPeers(node, folder) {
  const bundle = path.join(folder, 'devtools.mjs');
  execFileSync(node, [peer('bundle_devtools.mjs'), bundle]);
  const roomy = [node, '--max-old-space-size=16000'];
  return { DevTools: [...roomy, peer('devtools.mjs'), bundle], memlab: [...roomy, peer('memlab.cjs')] };
}

/**
 * @param {string} node
 * @param {string} file
 * @param {number} customers
 */
export function writeShopSnapshot(node, file, customers) {
  execFileSync(node, ['--max-old-space-size=16000', workload('shop.cjs'), file, `${customers}`]);
}
