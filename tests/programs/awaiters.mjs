// Two routes share one helper, and all the work is done after an `await`. `heavy` asks three times as often as `light`.
// Each route reaches the helper in one of several ways.
import { setImmediate as turn } from 'node:timers/promises';

export let kept;

function work() {
  for (let i = 0; i < 10_000; i++) kept = [i, i];
}

async function helper() {
  await turn();
  work();
}

async function failing() {
  try {
    await turn().then(() => Promise.reject());
  } catch {
    work();
  }
}

async function* produce() {
  await turn();
  yield work();
}

async function forward() {
  await null;
  return helper();
}

const ways = [
  async function direct() {
    await helper();
  },
  async function all() {
    await Promise.all([turn(), helper()]);
  },
  async function allSettled() {
    await Promise.allSettled([helper()]);
  },
  async function race() {
    await Promise.race([Promise.any([helper()])]);
  },
  async function callback() {
    await turn().then(() => work()).then(() => {}).finally(() => {});
  },
  async function returned() {
    await forward();
  },
  async function rejected() {
    await failing();
  },
  async function iterated() {
    for await (const item of produce()) kept = item;
  },
  async function shared() {
    const promise = helper();
    promise.catch(() => {});
    await Promise.all([promise, latecomer(promise)]);
  },
];

async function latecomer(promise) {
  await null;
  await promise;
}

async function heavy(way) {
  await way();
}

async function light(way) {
  await way();
}

// The order is random, so that no route is in step with the collector.
for (const end = process.cpuUsage().user + Number(process.argv[2]) * 1e6; process.cpuUsage().user < end; ) {
  const requests = ways.flatMap((way) => [heavy, heavy, heavy, light].map((route) => ({ route, way, place: Math.random() })));
  await Promise.all(requests.sort((a, b) => a.place - b.place).map(({ route, way }) => route(way)));
}
