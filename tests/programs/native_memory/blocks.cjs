// `borrow` takes 400 MB from malloc and frees it. `lose` takes 40 MB and does not. The argument is the addon's path.
const addon = { exports: {} };
process.dlopen(addon, process.argv[2]);

function borrow() {
  for (let i = 0; i < 100; i++) addon.exports.borrow();
}

function lose() {
  for (let i = 0; i < 10; i++) addon.exports.lose();
}

for (let round = 0; round < 1000; round++) {
  borrow();
  lose();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
}
