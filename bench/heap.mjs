// Measures `jitscope heap` beside DevTools and memlab, and how it grows with the snapshot.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { heapPeers, writeShopSnapshot } from './heap_peers.mjs';
import { interleave, printMachine, scratchFolder, summarize, timed, withPeak } from './measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' }, file: { type: 'string' }, help: { type: 'boolean' } },
});
const jitscope = path.join(path.dirname(fileURLToPath(import.meta.url)), '../build/bin/jitscope');
const scratch = scratchFolder();

/** @param {string} file */
const megabytes = (file) => (fs.statSync(file).size / 1e6).toFixed(0);

function peers() {
  const file = path.resolve(values.file ?? path.join(scratch, 'shop.heapsnapshot'));
  if (!values.file) writeShopSnapshot(process.execPath, file, 240_000);
  const ours = [jitscope, 'heap', file];
  const commands = Object.entries({ jitscope: ours, 'jitscope again': ours });
  for (const [name, command] of Object.entries(heapPeers(process.execPath, scratch))) commands.push([name, [...command, file, 'Sessions']]);
  const runs = interleave(Object.fromEntries(commands.map(([name, command]) => [name, withPeak(command)])), Number(values.rounds), scratch);
  console.log(`\nA snapshot of ${megabytes(file)} MB, ${values.rounds} rounds\n\n| | seconds | ratio | peak MB |\n|---|---|---|---|`);
  for (const [name, own] of Object.entries(runs)) {
    const cells = [summarize(own.map(({ wall }) => wall), 2), summarize(own.map(({ wall }, i) => wall / runs.jitscope[i].wall), 2), summarize(own.map(({ stdout }) => Number(stdout) / 1000), 0)];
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
    console.log(`| ${count.toLocaleString('en')} | ${2 + extra} | ${megabytes(file)} | ${wall.toFixed(2)} | ${(Number(stdout) / 1000).toFixed(0)} |`);
  }
}

/** @type {Record<string, () => void>} */
const suites = { peers, growth };
if (values.help || !/^[1-9]\d*$/.test(values.rounds) || positionals.some((name) => !(name in suites))) {
  console.error('usage: scripts/bench-heap [--rounds N] [--file SNAPSHOT] [peers|growth]...');
  process.exit(values.help ? 0 : 2);
}

printMachine();
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) suites[name]();
