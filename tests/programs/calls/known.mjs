// Calls whose counts are known, for Node and gjs. Calls.cs and calls.dart make the same.
const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));

function thrower(depth) {
  if (depth === 0) throw new Error('bottom');
  return thrower(depth - 1) + 1;
}
function afterCatch() {}
function catcher() {
  try {
    thrower(5);
  } catch {
    afterCatch();
  }
}

const isEven = (n) => n === 0 || isOdd(n - 1);
const isOdd = (n) => n !== 0 && isEven(n - 1);

const step = (i) => i + 1;
function* numbers() {
  for (let i = 0; i < 5; i++) yield step(i);
}
const consume = (value) => value;

function afterAwait() {}
function afterRejection() {}
async function rejecter() {
  await null;
  throw new Error('late');
}
async function waiter() {
  for (let i = 0; i < 3; i++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    afterAwait();
  }
  try {
    await rejecter();
  } catch {
    afterRejection();
  }
}

const tiny = (x) => x + 1;
function hot() {
  let sum = 0;
  for (let i = 0; i < 3_000_000; i++) sum = tiny(sum);
  return sum;
}

function slowOnce(ms) {
  for (const end = Date.now() + ms; ms > 0 && Date.now() <= end; );
}

class Box {
  #size;
  constructor(size) {
    this.#size = size;
  }
  get size() {
    return this.#size;
  }
  grow() {
    return new Box(this.size + 1);
  }
}

export async function run() {
  let sum = fib(20) + hot() + isEven(1000);
  for (let i = 0; i < 100; i++) catcher();
  for (let i = 0; i < 10; i++) for (const value of numbers()) sum += consume(value);
  for (let i = 0; i < 200; i++) slowOnce(i === 70 ? 80 : 0);
  for (let i = 0; i < 7; i++) new Box(i).grow();
  await Promise.all([waiter(), waiter()]);
  return sum;
}
