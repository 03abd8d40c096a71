const { Ledger } = require('../src/ledger');

test('this file runs in a worker process', () => {
  expect(process.send).toBeDefined();
});

test('an overdraft is reported', () => {
  const onOverdraft = jest.fn();
  new Ledger(onOverdraft).transfer('cash', 'rent', 500);
  expect(onOverdraft.mock.calls).toMatchSnapshot();
});

test('a journal balances', async () => {
  const ledger = new Ledger();
  await ledger.load(Array.from({ length: 5000 }, (_, day) => (day % 2 ? 'cash,food,2.50' : 'pay,cash,3.00')));
  expect(['pay', 'cash', 'food'].map((account) => ledger.balance(account))).toEqual([-750000, 125000, 625000]);
});
