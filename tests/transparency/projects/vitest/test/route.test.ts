import { expect, test } from 'vitest';
import { makeCity } from '../routes/city.mjs';
import { describe, rankDepots, timesFrom } from '../routes/route.mjs';

test('the best depots are in the middle', () => {
  expect(rankDepots(makeCity(20)).slice(0, 3).map(describe)).toMatchSnapshot();
});

test('a trip starts in the city', () => {
  expect(() => timesFrom(makeCity(2), '5/5')).toThrow('there is no corner 5/5');
});
