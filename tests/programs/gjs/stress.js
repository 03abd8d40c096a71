// Allocates hard, throws, bails out and makes code. Prints a checksum. It needs nothing of gjs but `print`.
function churn(rounds) {
  const kept = new Map();
  let sum = 0;
  for (let i = 0; i < rounds; i++) {
    kept.set(i % 5000, { [`k${i % 7}`]: `${i}`.repeat(3), value: i % 1000 === 0 ? 0.5 : i });
    try {
      if (i % 100 === 0) throw new Error(`${i}`);
    } catch (error) {
      sum += error.message.length;
    }
    if (i % 2000 === 0) sum += new Function('x', `return x + ${i}`)(1) + [...kept.keys()].sort().length;
    sum += /(\d)\1/.test(`${i}`) + (kept.get((i * 7) % 5000)?.value ?? 0);
  }
  return sum;
}

print(churn(Number(globalThis.ARGV?.[0] ?? 100000)));
