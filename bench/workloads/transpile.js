// TypeScript's transpiler on gjs. It turns a file into ES5: the one given, or else the parser acorn.
const { GLib } = imports.gi;

/** @param {string} file */
const read = (file) => new TextDecoder().decode(GLib.file_get_contents(file)[1]);

const modules = `${GLib.path_get_dirname(imports.system.programPath)}/../../node_modules`;
const ts = new Function(`${read(`${modules}/typescript/lib/typescript.js`)}; return ts;`)();
print(ts.transpileModule(read(ARGV[0] ?? `${modules}/acorn/dist/acorn.mjs`), { compilerOptions: { target: 'es5' } }).outputText);
