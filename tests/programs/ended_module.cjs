// Only a timer's callback holds its cache of 5,000 Entries, and the timer stops before the program ends.
// Run it with --expose-gc.
'use strict';
const vm = require('node:vm');

class Entry { constructor(i) { this.parts = new Array(20).fill(i); } }
const cache = new Map();

function load(filename, source) {
  const module = {};
  vm.compileFunction(source, ['module'], { filename })(module);
  return module.exports;
}

globalThis.exported = load('/app/exported.js', `const text = Buffer.alloc(4 << 20, 'ab').toString('utf16le');
  module.exports = new (class Exported { size = () => text.length; })(); module.exports.size();`);

const timer = setInterval(() => {
  for (let i = 0; i < 1000; i++) cache.set(cache.size, new Entry(i));
  if (cache.size < 5000) return global.gc();
  clearInterval(timer);
  // V8 runs this collection as a task, when no function is running. The timer keeps the program going after it.
  global.gc({ type: 'major', execution: 'async' });
  if (process.argv[2] === 'linger') setTimeout(Function(), 200);
  load('/app/once.js', '(function once() { const data = new (class Temporary {})(); (() => data)(); })();');
  for (let i = 0; i < 3; i++) load('/app/plugin.js', `const data = new (class Reloaded {})(); (function run${i}() { return data; }).call(); const use = () => data; use();`);
}, 1);
