// Runs once in each realm that has traced code, and declares what that code calls. Global constants are no
// properties of the global object, so the program does not come across them.
/* global $jitscopeHooks */
/* exported $jitscopeEnter, $jitscopeLeave, $jitscopeCounts, $jitscopeBegin */
'use strict';

const { enter: $jitscopeEnter, leave: $jitscopeLeave } = $jitscopeHooks;
// The realms of a thread may share this buffer, so it must lead to none of them, and carry nothing between them.
const $jitscopeCounts = $jitscopeHooks.counters && new Int32Array(Object.preventExtensions(Object.setPrototypeOf($jitscopeHooks.counters, null)));

const $jitscopeBegin = (() => {
  const { reenter } = $jitscopeHooks;
  Reflect.deleteProperty(globalThis, '$jitscopeHooks');

  // The program may replace any of these later.
  const uncurry = Function.prototype.bind.bind(Function.prototype.call);
  const original = Function.prototype.toString;
  const sourceOf = uncurry(original);
  const indexOf = uncurry(String.prototype.indexOf);
  const slice = uncurry(String.prototype.slice);

  // Each insertion starts with this, and then its length and the end of the comment. See plan.cpp.
  const MARK = ' /*jitscope:';

  const { toString } = {
    toString() {
      const text = sourceOf(this);
      // This is true of the copies of this function in other realms too.
      if (text === ownText) return sourceOf(original);
      let restored = '';
      let from = 0;
      for (let mark; (mark = indexOf(text, MARK, from)) >= 0; ) {
        const end = indexOf(text, '*/', mark);
        const length = +slice(text, mark + MARK.length, end);
        if (!(end > mark && length > 0)) break;
        restored += slice(text, from, mark);
        from = end + 2 + length;
      }
      return restored + slice(text, from);
    },
  };
  const ownText = sourceOf(toString);
  Object.defineProperty(Function.prototype, 'toString', { value: toString });

  /** One call of a generator or an async function. A throw may resume it, so each step can come twice. */
  class Call {
    id;
    isRunning = true;

    /** @param {number} id */
    constructor(id) {
      this.id = id;
    }

    /** @param {unknown} value */
    suspend(value) {
      if (this.isRunning) $jitscopeLeave(this.id);
      this.isRunning = false;
      return value;
    }

    /** @param {unknown} value */
    resume(value) {
      if (!this.isRunning) reenter(this.id);
      this.isRunning = true;
      return value;
    }
  }

  return (/** @type {number} */ id) => {
    const call = new Call(id);
    $jitscopeEnter(id);
    return call;
  };
})();
