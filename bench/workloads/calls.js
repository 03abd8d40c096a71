// Thirty million calls of a small function.
const nextValue = (/** @type {number} */ x) => (x * 31 + 7) & 0xffff;

function spin() {
  let x = 0;
  for (let i = 0; i < 10_000; i++) x = nextValue(x);
  return x;
}

for (let i = 0; i < 3000; i++) spin();
