// V8 terminates a hot loop 300 times, each at another point.
const vm = require('node:vm');

function make() {
  return [1];
}

globalThis.forever = function forever() {
  for (;;) make();
};

function afterwards(count) {
  console.log(count);
}

let ended = 0;
for (let i = 0; i < 300; i++) {
  try {
    vm.runInThisContext('forever()', { timeout: 5 });
  } catch {
    ended++;
  }
}
afterwards(ended);
