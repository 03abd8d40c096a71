// An ES module whose functions have the kinds of name that go wrong.
import { burn } from './burn.cjs';

const pattern = /[{'"`]/;
const template = `}${{ a: '}' }.a}`;

class Matrix {
  constructor() {
    for (let i = 0; i < 1e5; i++) this.x = Math.imul(this.x, 33) + i;
  }
  multiply() {
    for (let i = 0; i < 1e5; i++) this.x = Math.imul(this.x, 33) + i;
  }
  get rank() {
    for (let i = 0; i < 1e5; i++) this.x = Math.imul(this.x, 33) + i;
    return this.x;
  }
}

const matrix = new Matrix(pattern, template);
burn(60, () => new Matrix());
burn(60, () => matrix.multiply());
burn(60, () => matrix.rank);

for (const name of ['two words', 'semi;colon', 'back\\slash', 'new\nline', '</script>', '\x1b[31mred', 'lone\ud800', '日本😀']) {
  const source = `({ ${JSON.stringify(name)}() { let x = 0; for (let i = 0; i < 1e5; i++) x = Math.imul(x, 33) + i; return x; } })`;
  burn(40, (0, eval)(source)[name]);
}
