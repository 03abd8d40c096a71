// Acorn parses its own source until it is optimised throughout.
'use strict';
const fs = require('node:fs');
const acorn = require('acorn');

const source = fs.readFileSync(require.resolve('acorn'), 'utf8');
for (let i = 0; i < 25; i++) acorn.parse(source, { ecmaVersion: 2022, locations: true });
