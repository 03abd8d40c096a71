// Ends after a given time, while its workers are busy: sudden_end.mjs return|exit|throw MILLISECONDS
/* global Deno, Worker, self */
const kept = [];
function churn(until) {
  for (let i = 0; Date.now() < until; i++) {
    kept[i % 2000] = { text: `${i}`.repeat(9), made: i % 500 === 0 ? new Function(`return ${i}`)() : [i] };
  }
}

if (self.name) {
  // Deno cannot terminate a worker that never returns to its event loop.
  const end = Date.now() + Number(self.name);
  setInterval(() => (Date.now() < end ? churn(Date.now() + 5) : self.close()));
} else {
  const [ending, milliseconds] = Deno.args;
  const workers = ['5', '1e6', '1e6'].map((name) => new Worker(import.meta.url, { type: 'module', name }));
  const end = Date.now() + Number(milliseconds);
  churn(end - milliseconds / 2);
  workers[1].terminate();
  await new Deno.Command('true').output();
  churn(end);
  console.log('ending');
  if (ending === 'exit') Deno.exit(3);
  if (ending === 'throw') throw new Error('the end');
  workers[2].terminate();
}
