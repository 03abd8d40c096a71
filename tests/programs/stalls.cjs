// An event loop with known stalls. It prints how long each took, as JSON. Between them it is idle, or busy with many
// short turns. Its arguments are "main" or "worker", which says who does it all, and the path of a FIFO.
'use strict';
const { execFileSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const { setTimeout: sleep, setImmediate: nextTurn } = require('node:timers/promises');
const { Worker, isMainThread } = require('node:worker_threads');
const { burn, cpuMs } = require('./burn.cjs');

function spin() {
  let sum = 0;
  for (let i = 0; i < 1e5; i++) sum += Math.sqrt(i);
  return sum;
}

function compute() {
  burn(300, spin);
}

// The writer sleeps once the FIFO is open.
function readSlowFile() {
  fs.readFileSync(process.argv[3]);
}

function runChild() {
  execFileSync('sleep', ['0.3']);
}

const kept = [];
function collect() {
  for (let i = 0; i < 5; i++) globalThis.gc();
}

// Promises do not yield to the loop, so this is one turn.
async function chainPromises() {
  for (const end = cpuMs() + 200; cpuMs() < end; await null) globalThis.sink = spin();
}

function shortTurn() {
  globalThis.sink = spin();
}

async function main() {
  const stalls = {};
  const time = async (stall) => {
    await sleep(120);
    const start = performance.now();
    await stall();
    stalls[stall.name] = performance.now() - start;
    await sleep(120);
  };
  spawn('sh', ['-c', '(sleep 0.3; echo text) > "$0"', process.argv[3]]);
  for (const stall of [compute, readSlowFile, runChild, chainPromises]) await time(stall);
  for (let i = 0; i < 1000; i++) {
    for (let j = 0; j < 1000; j++) kept.push({ j });
    await nextTurn();
  }
  await time(collect);
  for (const end = cpuMs() + 700; cpuMs() < end; await nextTurn()) shortTurn();
  console.log(JSON.stringify({ stalls, utilization: performance.eventLoopUtilization().utilization }));
}

if (isMainThread && process.argv[2] === 'worker') new Worker(__filename, { argv: process.argv.slice(2) });
else main();
