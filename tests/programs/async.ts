// Each kind of async function, with the same work in its body.
declare const console: { log(value: unknown): void };
const STEPS = 8e6;

async function crunch(steps: number): Promise<number> {
  await null;
  let sum = 0;
  for (let i = 0; i < steps; i++) sum = (sum * 31 + i) | 0; // hot line
  return sum;
}

class Service {
  async load(steps = STEPS) {
    let sum = 0;
    for (let i = 0; i < steps; i++) sum = (sum * 33 + i) | 0;
    return sum;
  }
}

const arrow = async (steps: number) => {
  let sum = 0;
  for (let i = 0; i < steps; i++) sum = (sum * 35 + i) | 0;
  return sum;
};

Promise.all([crunch(STEPS), new Service().load(), arrow(STEPS)]).then((sums) => console.log(sums.length));
