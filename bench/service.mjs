// Measures an HTTP service under `record --allocs --rotate`: its throughput, its wake-ups while idle, and its
// memory over a long time.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readCommandLine } from './command_line.mjs';
import { megabytes, printMachine, scratchFolder, summarize, timed } from './measure.mjs';
import { recorded, withTimerAlone, workload } from './product.mjs';

/** @typedef {{ child: import('node:child_process').ChildProcess, pid: number, port: number }} Service */

/** @type {Record<string, () => Promise<void>>} */
const suites = { throughput, idle, memory, churn };
const { counts: { rounds, minutes }, suites: chosen } = readCommandLine('bench-service', { counts: { rounds: 15, minutes: 20 }, suites: Object.keys(suites) });
const plain = [process.execPath, workload('service.cjs')];
const flags = ['--allocs', '--rotate', '60', '--keep', '3'];

/** @type {(command: string[], cwd: string) => Promise<Service>} */
async function start([program, ...words], cwd) {
  const child = spawn(program, words, { cwd, stdio: 'pipe' });
  const [pid, port] = String(await once(child.stdout, 'data')).split(' ').map(Number);
  return { child, pid, port };
}

/** @param {Service} service */
async function stop({ child }) {
  child.stdin?.end();
  const [status] = await once(child, 'exit');
  if (status !== 0) throw new Error(`${child.spawnargs.join(' ')} failed`);
}

/** @type {(service: Service, seconds: number) => { rate: number, p99: number }} */
function load({ port }, seconds) {
  const report = execFileSync('wrk', ['-t1', '-c16', '--latency', `-d${seconds}s`, `http://127.0.0.1:${port}/orders`], { encoding: 'utf8' });
  if (/errors|Non-2xx/.test(report)) throw new Error(report);
  const [, p99, unit] = /99% +([\d.]+)(\w+)/.exec(report) ?? [];
  return { rate: Number(/Requests\/sec: *(\S+)/.exec(report)?.[1]), p99: Number(p99) * (unit === 'us' ? 1e-6 : unit === 'ms' ? 1e-3 : 1) };
}

// Two processes of one program can differ by several percent for as long as they live, so each round has new ones.
async function throughput() {
  const [WARM_UP_TURNS, TURNS] = [2, 3];
  const variants = {
    baseline: plain,
    'baseline again': plain,
    'the timer alone': withTimerAlone(plain),
    recorded: recorded(plain, ...flags),
    'sampled at 100 Hz': recorded(plain, '--hz', '100'),
  };
  const names = Object.keys(variants);
  const folders = names.map(scratchFolder);
  const [rates, tails] = [0, 1].map(() => names.map(() => Array(rounds).fill(0)));
  for (let round = 0; round < rounds; round++) {
    const services = await Promise.all(Object.values(variants).map((command, i) => start(command, folders[i])));
    for (let step = 0; step < (WARM_UP_TURNS + TURNS) * names.length; step++) {
      const i = (step + round) % names.length;
      const { rate, p99 } = load(services[i], 1);
      if (step < WARM_UP_TURNS * names.length) continue;
      rates[i][round] += rate / TURNS;
      tails[i][round] += p99 / TURNS;
    }
    await Promise.all(services.map(stop));
  }
  /** @type {(rows: number[][], i: number) => string} */
  const ratio = (rows, i) => summarize(rows[i].map((value, round) => value / rows[0][round]), 3);
  console.log(`\nOn Node ${process.version}, ${rounds} rounds; baseline ${summarize(rates[0], 0)} requests a second\n\n| | Throughput, as a ratio | p99, as a ratio |\n|---|---|---|`);
  for (let i = 1; i < names.length; i++) console.log(`| ${names[i]} | ${ratio(rates, i)} | ${ratio(tails, i)} |`);
}

async function idle() {
  const [SETTLE, SECONDS] = [15, 20];
  const commands = { 'no profiler': plain, '`jitscope record`': recorded(plain), '`node --cpu-prof`': [plain[0], '--cpu-prof', plain[1]] };
  /** @param {number | undefined} pid */
  const sleepsOf = (pid) => fs.readdirSync(`/proc/${pid}/task`).reduce((sum, tid) => sum + Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/task/${tid}/status`, 'utf8'))?.[1]), 0);
  console.log(`\nOn Node ${process.version}\n\n| | Wake-ups a second |\n|---|---|`);
  await Promise.all(Object.entries(commands).map(async ([name, command]) => {
    const service = await start(command, scratchFolder());
    const sleeps = () => [...new Set([service.pid, service.child.pid])].reduce((/** @type {number} */ sum, pid) => sum + sleepsOf(pid), 0);
    await sleep(SETTLE * 1000);
    const before = sleeps();
    await sleep(SECONDS * 1000);
    console.log(`| ${name} | ${((sleeps() - before) / SECONDS).toFixed(1)} |`);
    await stop(service);
  }));
}

async function memory() {
  const STAGES = 5;
  const folder = scratchFolder();
  const service = await start(recorded(plain, ...flags), folder);
  /** @param {number | undefined} pid */
  const residentOf = (pid) => megabytes(String(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1])).toFixed(1);
  console.log(`\nOn Node ${process.version}\n\n| Minute | Requests a second | Service, MB | Recorder, MB | Files, MB |\n|---|---|---|---|---|`);
  for (let stage = 1; stage <= STAGES; stage++) {
    const { rate } = load(service, (minutes * 60) / STAGES);
    const bytes = fs.readdirSync(folder).reduce((sum, name) => sum + (fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
    console.log(`| ${(stage * minutes) / STAGES} | ${rate.toFixed(0)} | ${residentOf(service.pid)} | ${residentOf(service.child.pid)} | ${(bytes / 1e6).toFixed(1)} |`);
  }
  await stop(service);
}

async function churn() {
  const command = recorded([process.execPath, workload('fresh_code.cjs')], '--rotate', '1', '--keep', '3');
  console.log(`\nOn Node ${process.version}\n\n| Functions made and dropped | Program, MB | Recorder, MB |\n|---|---|---|`);
  console.log(timed(command, scratchFolder()).stdout);
}

printMachine();
for (const name of chosen) await suites[name]();
