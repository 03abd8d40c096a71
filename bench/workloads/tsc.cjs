// The TypeScript compiler type-checks its own API declarations, with the ES2022 and DOM libraries.
'use strict';
const ts = require('typescript');

const program = ts.createProgram({
  rootNames: [require.resolve('typescript/lib/typescript.d.ts')],
  options: { strict: true, noEmit: true, types: [], target: ts.ScriptTarget.ES2022, lib: ['lib.es2022.d.ts', 'lib.dom.d.ts'] },
});
console.log(`${ts.getPreEmitDiagnostics(program).length} errors`);
