// What the agents give prelude.js.
declare const $jitscopeHooks: Record<'enter' | 'reenter' | 'leave', (id: number) => void> & { counters?: ArrayBuffer };
