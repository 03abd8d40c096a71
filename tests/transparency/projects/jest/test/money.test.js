const { formatCents, parseCents, split } = require('../src/money');

test('an amount survives being written and read', () => {
  for (let cents = -999; cents < 1000; cents += 2) expect(parseCents(formatCents(cents))).toBe(cents);
});

test('a word is not an amount', () => {
  expect(() => parseCents('ten')).toThrow('not an amount: ten');
});

// This fails on purpose: Jest then prints a diff, a code frame and a stack, and exits with 1.
test('a split loses no cent', () => {
  expect(split(100, 3)).toEqual([34, 33, 33]);
});
