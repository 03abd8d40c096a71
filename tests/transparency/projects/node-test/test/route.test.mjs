import assert from 'node:assert/strict';
import test from 'node:test';
import { makeCity } from '../routes/city.mjs';
import { rankDepots, timesFrom } from '../routes/route.mjs';

const city = makeCity(22);

test('the way back takes as long', () => {
  for (const [corner, time] of timesFrom(city, '0/0')) assert.equal(timesFrom(city, corner).get('0/0'), time);
});

test('the worst depot is at most twice as far from anywhere as the best', () => {
  const depots = rankDepots(city);
  assert.ok(depots.at(-1).longest <= 2 * depots[0].longest);
});
