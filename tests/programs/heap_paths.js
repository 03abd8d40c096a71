// Few large Images behind many small ones, and Accounts in dictionaries and in fields. It runs on Node and gjs.
class Image { constructor(size) { this.pixels = new Array(size).fill(0.5); } }
class Account { constructor(size = 1) { this.history = new Array(size).fill(0.5); } }

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

globalThis.state = {
  icons: many(30, () => new Image(1)),
  thumbnails: many(20, () => new Image(1)),
  badges: many(10, () => new Image(1)),
  originals: many(2, () => new Image(130_000)), // Just under a mebibyte, to which an engine may round.
  byName: Object.fromEntries(many(300, (i) => [`user${i}`, new Account()])),
  byAddress: Object.fromEntries(many(3, (i) => [`user${i}@example.com`, new Account(100)])),
  roles: { owner: new Account(50), guest: new Account() },
};
