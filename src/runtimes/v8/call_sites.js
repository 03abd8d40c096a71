// Gives the program's stack traces the columns of its files, where call hooks have moved code along a line.
// It runs once in each context, so that a context's Error.prepareStackTrace gets no object of another.
// The value of this script takes the agent's look-ups, and returns the function that repairs an array of call sites.
'use strict';

(
  /** @type {(file: string) => boolean} */ isSharedName,
  /** @type {(file: string, hash: string, line: number, column: number) => number} */ originalColumn,
) => {
  // The program may replace any of these later.
  const { apply, defineProperty, get, getPrototypeOf, ownKeys } = Reflect;
  const { lastIndexOf, slice } = String.prototype;

  /** @typedef {NodeJS.CallSite} Site */

  // V8's own call sites cannot be changed, so this stands in for one. It does not call the look-ups, which belong
  // to the main context, and so would throw that context's errors at the program.
  class CallSite {
    #site;
    #column;
    #enclosingColumn;

    /** @param {Site} site @param {number | null} column @param {number | null} enclosingColumn */
    constructor(site, column, enclosingColumn) {
      this.#site = site;
      this.#column = column;
      this.#enclosingColumn = enclosingColumn;
    }

    getColumnNumber() {
      return this.#column;
    }

    getEnclosingColumnNumber() {
      return this.#enclosingColumn;
    }

    toString() {
      const text = `${this.#site}`;
      const shifted = `:${this.#site.getColumnNumber()}`;
      const at = apply(lastIndexOf, text, [shifted]);
      return at < 0 ? text : `${apply(slice, text, [0, at])}:${this.getColumnNumber()}${apply(slice, text, [at + shifted.length])}`;
    }

    /** Passes on each other method that this version of V8 has. @param {Site} model */
    static imitate(model) {
      const names = ownKeys(/** @type {object} */ (getPrototypeOf(model)));
      for (let i = 0; i < names.length; i++) {
        const name = names[i];
        if (name in CallSite.prototype) continue;
        /** @this {CallSite} */
        const value = function () {
          return apply(get(this.#site, name), this.#site, []);
        };
        defineProperty(CallSite.prototype, name, { value });
      }
    }
  }

  let hasMethods = false;

  return (/** @type {Site[]} */ sites) => {
    for (let i = 0; i < sites.length; i++) {
      const site = sites[i];
      const file = site.getFileName() ?? '';
      const hash = isSharedName(file) ? site.getScriptHash?.() : '';
      /** @param {number | null} line @param {number | null} column */
      const repair = (line, column) => (line && column ? originalColumn(file, hash, line, column) : column);
      const column = repair(site.getLineNumber(), site.getColumnNumber());
      const enclosingColumn = repair(site.getEnclosingLineNumber(), site.getEnclosingColumnNumber());
      if (column === site.getColumnNumber() && enclosingColumn === site.getEnclosingColumnNumber()) continue;
      if (!hasMethods) CallSite.imitate(site);
      hasMethods = true;
      sites[i] = /** @type {Site} */ (/** @type {unknown} */ (new CallSite(site, column, enclosingColumn)));
    }
  };
};
