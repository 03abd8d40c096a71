import { expect, test } from 'vitest';
import { makeCity } from '../routes/city.mjs';
import { Ticket, fare } from '../src/fare';

const city = makeCity(16);

test('the way back costs the same', () => {
  for (const corner of city.keys()) expect(fare(city, '0/0', corner)).toBe(fare(city, corner, '0/0'));
});

test('a child pays half', () => {
  expect(fare(city, '1/1', '9/9', Ticket.Child)).toBe(fare(city, '1/1', '9/9') / 2);
});
