const { parseCents } = require('./money');

class Ledger {
  #balances = new Map();

  constructor(onOverdraft = () => {}) {
    this.onOverdraft = onOverdraft;
  }

  balance(account) {
    return this.#balances.get(account) ?? 0;
  }

  transfer(from, to, cents) {
    if (from === to) {
      throw new RangeError('a transfer needs two accounts');
    }
    this.#balances.set(from, this.balance(from) - cents).set(to, this.balance(to) + cents);
    if (this.balance(from) < 0) this.onOverdraft(from);
  }

  async load(lines) {
    for await (const line of lines) {
      const [from, to, amount] = line.split(',');
      this.transfer(from, to, parseCents(amount));
    }
  }
}

module.exports = { Ledger };
