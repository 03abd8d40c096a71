// Exports `run`, which is the WebAssembly function countDown.
'use strict';
const bytes = (text) => [text.length, ...Buffer.from(text)];
const section = (id, content) => [id, content.length, ...content];
// (func $countDown (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
const body = [0, 0x03, 0x40, 0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x0d, 0, 0x0b, 0x0b];
const binary = Uint8Array.from([
  ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  ...section(1, [1, 0x60, 1, 0x7f, 0]),
  ...section(3, [1, 0]),
  ...section(7, [1, ...bytes('run'), 0, 0]),
  ...section(10, [1, body.length, ...body]),
  ...section(0, [...bytes('name'), ...section(1, [1, 0, ...bytes('countDown')])]),
]);
module.exports = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;
