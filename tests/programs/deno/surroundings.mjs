// Prints what a program can see of its process, on Deno or Bun, and does some work.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import v8 from 'node:v8';

function work() {
  let sum = 0;
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 33) + i) | 0;
  return sum;
}

let sum = 0;
for (let i = 0; i < 1000; i++) sum ^= work();
console.log(sum, process.execArgv, Object.entries(process.env).sort());
console.log(String(execFileSync('/usr/bin/env')).split('\n').sort());
console.log(fs.readdirSync('/proc/self/fd').length, fs.readdirSync(os.tmpdir()));
if (globalThis.Deno) console.log(v8.cachedDataVersionTag());
