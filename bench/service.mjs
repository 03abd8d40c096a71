// Measures a service that is recorded for a long time. Three run side by side, and take turns under load.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { printMachine, scratchFolder, summarize } from './measure.mjs';

const { values } = parseArgs({ options: { minutes: { type: 'string', default: '20' }, help: { type: 'boolean' } } });
if (values.help || !/^[1-9]\d*$/.test(values.minutes)) {
  console.error('usage: scripts/bench-service [--minutes N]');
  process.exit(values.help ? 0 : 2);
}

const root = path.join(path.dirname(fileURLToPath(import.meta.url)), '..');
const scratch = scratchFolder();
const STAGES = 5;

/** @type {(name: string, prefix: string[]) => Promise<{ name: string, child: import('node:child_process').ChildProcess, pid: number, port: number, rates: number[] }>} */
async function start(name, prefix) {
  const [program, ...words] = [...prefix, process.execPath, path.join(root, 'bench/workloads/service.cjs')];
  const child = spawn(program, words, { cwd: scratch, stdio: ['pipe', 'pipe', 'inherit'] });
  const [pid, port] = String(await once(child.stdout, 'data')).split(' ').map(Number);
  return { name, child, pid, port, rates: [] };
}

/** @param {number} port */
function requestsPerSecond(port) {
  const report = execFileSync('wrk', ['-t1', '-c16', '-d1s', `http://127.0.0.1:${port}/orders`], { encoding: 'utf8' });
  if (/errors|Non-2xx/.test(report)) throw new Error(report);
  return Number(/Requests\/sec: *(\S+)/.exec(report)?.[1]);
}

/** @param {number | undefined} pid */
const megabytesOf = (pid) => (Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000).toFixed(0);

const recorder = [path.join(root, 'build/bin/jitscope'), 'record', '--allocs', '--rotate', '60', '--keep', '3', '--'];
const services = [await start('baseline', []), await start('baseline again', []), await start('recorded', recorder)];
const [baseline, ...others] = services;

printMachine();
console.log(`\nResident megabytes, on Node ${process.version}\n\n| Minute | ${services.map(({ name }) => name).join(' | ')} | its recorder | its files |\n|---|---|---|---|---|---|`);
const began = Date.now();
for (let stage = 1, round = 0; stage <= STAGES; stage++) {
  const minute = (stage * Number(values.minutes)) / STAGES;
  for (; Date.now() - began < minute * 60_000; round++) {
    for (let i = 0; i < services.length; i++) {
      const { port, rates } = services[(i + round) % services.length];
      rates.push(requestsPerSecond(port));
    }
  }
  const bytes = fs.readdirSync(scratch).reduce((sum, name) => sum + (fs.statSync(path.join(scratch, name), { throwIfNoEntry: false })?.size ?? 0), 0);
  console.log(`| ${minute} | ${services.map(({ pid }) => megabytesOf(pid)).join(' | ')} | ${megabytesOf(services[2].child.pid)} | ${(bytes / 1e6).toFixed(1)} |`);
}

console.log(`\n${baseline.rates.length} rounds; baseline ${summarize(baseline.rates, 0)} requests a second\n\n| | Throughput, as a ratio |\n|---|---|`);
for (const { name, rates } of others) console.log(`| ${name} | ${summarize(rates.map((rate, i) => rate / baseline.rates[i]), 3)} |`);
for (const { child } of services) child.stdin?.end();
await Promise.all(services.map(({ child }) => once(child, 'exit')));
