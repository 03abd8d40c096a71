// Measures `jitscope heap` beside DevTools and memlab, and how it grows with the snapshot.
import fs from 'node:fs';
import path from 'node:path';
import { readCommandLine } from './command_line.mjs';
import { heapPeers, writeShopSnapshot } from './heap_peers.mjs';
import { interleave, megabytes, printMachine, scratchFolder, summarize, timed, withPeak } from './measure.mjs';
import { jitscope } from './product.mjs';

/** @type {Record<string, () => void>} */
const suites = { peers, growth };
const { counts: { rounds }, paths, suites: chosen } = readCommandLine('bench-heap', { counts: { rounds: 5 }, paths: { file: '' }, suites: Object.keys(suites) });
const scratch = scratchFolder();

/** @param {string} file */
const sizeOf = (file) => (fs.statSync(file).size / 1e6).toFixed(0);

function peers() {
  const file = path.resolve(paths.file || path.join(scratch, 'shop.heapsnapshot'));
  if (!paths.file) writeShopSnapshot(process.execPath, file, 240_000);
  const ours = [jitscope, 'heap', file];
  const commands = Object.entries({ jitscope: ours, 'jitscope again': ours });
  for (const [name, command] of Object.entries(heapPeers(process.execPath, scratch))) commands.push([name, [...command, file, 'Sessions']]);
  const runs = interleave(Object.fromEntries(commands.map(([name, command]) => [name, withPeak(command)])), rounds, scratch);
  console.log(`\nA snapshot of ${sizeOf(file)} MB, ${rounds} rounds\n\n| | seconds | ratio | peak MB |\n|---|---|---|---|`);
  for (const [name, own] of Object.entries(runs)) {
    const cells = [summarize(own.map(({ wall }) => wall), 2), summarize(own.map(({ wall }, i) => wall / runs.jitscope[i].wall), 2), summarize(own.map(({ stdout }) => megabytes(stdout)), 0)];
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
}

/**
 * Each node links to both its neighbours, and to `extra` others all over the heap.
 * @param {string} file
 * @param {number} count
 * @param {number} extra
 */
function writeList(file, count, extra) {
  const out = fs.openSync(file, 'w');
  /** @type {(lead: string, row: (node: number) => string) => void} */
  const writeRows = (lead, row) => {
    for (let start = 0; start < count; start += 10_000) {
      fs.writeSync(out, (start === 0 ? lead : ',') + Array.from({ length: Math.min(10_000, count - start) }, (_, i) => row(start + i)).join('\n,'));
    }
  };
  const meta = { node_fields: ['type', 'name', 'id', 'self_size', 'edge_count'], node_types: [['object']], edge_fields: ['type', 'name_or_index', 'to_node'], edge_types: [['property']] };
  writeRows(`{"snapshot":${JSON.stringify({ meta, node_count: count, edge_count: count * (2 + extra) })},"nodes":[`, (node) => `0,0,${2 * node + 1},32,${2 + extra}`);
  writeRows('],"edges":[', (node) => {
    let row = `0,1,${5 * Math.min(node + 1, count - 1)},0,2,${5 * Math.max(node - 1, 0)}`;
    for (let i = 1; i <= extra; i++) row += `,0,3,${5 * ((Math.imul(node * extra + i, 0x9e3779b1) >>> 0) % count)}`;
    return row;
  });
  fs.writeSync(out, '],"strings":["Link","next","previous","other"]}');
  fs.closeSync(out);
}

function growth() {
  console.log('\n| nodes | edges of each | file MB | seconds | peak MB |\n|---|---|---|---|---|');
  for (const [count, extra] of [[1e6, 0], [4e6, 5], [40e6, 5]]) {
    const file = path.join(scratch, 'list.heapsnapshot');
    writeList(file, count, extra);
    const { wall, stdout } = timed(withPeak([jitscope, 'heap', file]), scratch);
    console.log(`| ${count.toLocaleString('en')} | ${2 + extra} | ${sizeOf(file)} | ${wall.toFixed(2)} | ${megabytes(stdout).toFixed(0)} |`);
  }
}

printMachine();
for (const name of chosen) suites[name]();
