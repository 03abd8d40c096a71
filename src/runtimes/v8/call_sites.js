// Gives the program's stack traces the columns of its files, where call hooks have moved code along a line.
// The value of this script takes the agent's look-up, and returns the function that repairs an array of call sites.
'use strict';

(/** @type {(file: string, line: number, column: number) => number} */ originalColumn) => {
  // The program may replace any of these later.
  const { apply, defineProperty, getPrototypeOf, ownKeys } = Reflect;
  const { lastIndexOf, slice } = String.prototype;

  /** @typedef {NodeJS.CallSite} Site */

  /** @param {Site} site @param {number | null} line @param {number | null} column */
  const columnOf = (site, line, column) => (line && column ? originalColumn(site.getFileName() ?? '', line, column) : column);

  // V8's own call sites cannot be changed, so this stands in for one.
  class CallSite {
    #site;

    /** @param {Site} site */
    constructor(site) {
      this.#site = site;
    }

    getColumnNumber() {
      return columnOf(this.#site, this.#site.getLineNumber(), this.#site.getColumnNumber());
    }

    getEnclosingColumnNumber() {
      return columnOf(this.#site, this.#site.getEnclosingLineNumber(), this.#site.getEnclosingColumnNumber());
    }

    toString() {
      const text = `${this.#site}`;
      const shifted = `:${this.#site.getColumnNumber()}`;
      const at = apply(lastIndexOf, text, [shifted]);
      return at < 0 ? text : `${apply(slice, text, [0, at])}:${this.getColumnNumber()}${apply(slice, text, [at + shifted.length])}`;
    }

    /** Passes on each other method that this version of V8 has. @param {Site} model */
    static imitate(model) {
      const methods = /** @type {Record<PropertyKey, Function>} */ (getPrototypeOf(model));
      const names = ownKeys(methods);
      for (let i = 0; i < names.length; i++) {
        const method = methods[names[i]];
        if (names[i] in CallSite.prototype) continue;
        /** @this {CallSite} */
        const value = function () {
          return apply(method, this.#site, []);
        };
        defineProperty(CallSite.prototype, names[i], { value });
      }
    }
  }

  let hasMethods = false;

  return (/** @type {Site[]} */ sites) => {
    for (let i = 0; i < sites.length; i++) {
      const site = sites[i];
      const repaired = new CallSite(site);
      if (repaired.getColumnNumber() === site.getColumnNumber() && repaired.getEnclosingColumnNumber() === site.getEnclosingColumnNumber()) continue;
      if (!hasMethods) CallSite.imitate(site);
      hasMethods = true;
      sites[i] = /** @type {Site} */ (/** @type {unknown} */ (repaired));
    }
  };
};
