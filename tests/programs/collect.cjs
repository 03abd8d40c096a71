// Needs --expose-gc. Makes garbage, then forces five collections.
'use strict';
const { burn } = require('./burn.cjs');

const kept = [];
let next = 0;
burn(400, function allocate() {
  for (let i = 0; i < 1e4; i++) kept[next++ % 1e5] = { i, list: [i] };
});
for (let i = 0; i < 5; i++) globalThis.gc();
