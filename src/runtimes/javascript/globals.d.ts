// What the agents give planner.js and prelude.js.
declare const acorn: typeof import('acorn');
declare const $jitscopeHooks: Record<'enter' | 'reenter' | 'leave', (id: number) => void>;
