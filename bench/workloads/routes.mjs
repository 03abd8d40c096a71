// Requests that run side by side. Each does its work four awaits below its route.
import { setImmediate as turn } from 'node:timers/promises';

const rows = Array.from({ length: 200 }, (_, id) => ({ id, name: `customer ${id}`, tags: ['a', 'b'] }));

async function query() {
  await turn();
  return JSON.parse(JSON.stringify(rows)).length;
}

const repository = async () => await query();
const service = async () => await Promise.all([repository(), repository()]);
const route = async () => await service();

async function client() {
  for (let i = 0; i < 100; i++) await route();
}

await Promise.all(Array.from({ length: 50 }, client));
