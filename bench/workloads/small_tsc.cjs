// The TypeScript compiler type-checks a small project: jitscope's viewer.
'use strict';
const path = require('node:path');

process.argv.splice(2, Infinity, '--project', path.join(__dirname, '../../viewer'), '--skipLibCheck');
require(require.resolve('typescript/lib/_tsc.js'));
