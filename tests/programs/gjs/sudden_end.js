// Ends after a given time, while its code is being compiled: sudden_end.js return|exit|throw MILLISECONDS
const [ending, milliseconds] = ARGV;
const kept = [];

function keep(i) {
  kept[i % 2000] = { text: `${i}`.repeat(9), made: i % 500 === 0 ? new Function(`return ${i}`)() : [i] };
}

for (let i = 0, end = Date.now() + Number(milliseconds); Date.now() < end; i++) keep(i);
print('ending');
if (ending === 'exit') imports.system.exit(3);
if (ending === 'throw') throw new Error('the end');
