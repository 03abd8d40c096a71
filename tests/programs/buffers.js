// Each of these functions makes 128 MiB of contents, in its own way. gjs runs only the first two.
'use strict';

const TOTAL = 128 << 20;
const recent = new Array(8).fill(null);

function repeat(size, make) {
  for (let i = 0; i < TOTAL / size; i++) recent[i & 7] = make(size);
}

const typedArrays = (size) => new Float64Array(size / 8);
const arrayBuffers = (size) => new ArrayBuffer(size);
repeat(1 << 15, typedArrays);
repeat(1 << 15, arrayBuffers);

if (globalThis.process) {
  const fs = require('node:fs');
  const crypto = require('node:crypto');
  const text = 'a'.repeat(1 << 17);
  const zeroed = (size) => Buffer.alloc(size);
  const pooled = (size) => Buffer.allocUnsafe(size);
  const encoded = () => Buffer.from(text);
  // OpenSSL allocates these, and Node adopts them.
  const derived = (size) => crypto.createHash('shake128', { outputLength: size }).digest();
  const read = () => fs.readFileSync(require.resolve('acorn'));
  repeat(1 << 15, zeroed);
  repeat(1 << 9, pooled);
  repeat(text.length, encoded);
  repeat(1 << 17, derived);
  repeat(read().length, read);
}
