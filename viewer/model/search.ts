// Finds the functions and the boxes that match the search.
import { data } from '../data';
import { placeOf } from '../format';
import { searchTest, state } from '../state';
import { shownComparison } from './comparison';
import type { Box } from './graph';
import { currentMeasure } from './measures';
import { cached, selectionKey } from './selection';

export const MAX_MATCHES = 200;

export interface Found {
  functions: boolean[];
  /** Whether they match by their paths, since no name does. */
  isByPath: boolean;
}

/** Undefined while there is no search. */
export const found = cached(() => `${currentMeasure().id} ${selectionKey()} ${state.plain} ${state.search}`, (): Found | undefined => {
  if (state.search === '') return undefined;
  const matches = searchTest();
  const byName = data.functions.map(({ name }) => matches(name));
  const hasName = (rows: { fn: number }[]) => rows.some(({ fn }) => byName[fn]);
  if (hasName(currentMeasure().graph(true).rows()) || hasName(shownComparison()?.rows ?? [])) return { functions: byName, isByPath: false };
  return { functions: data.functions.map((_, fn) => matches(placeOf(fn))), isByPath: true };
});

/** How many runtime and native functions match, but are hidden. */
export function hiddenMatches(isShown: (fn: number) => boolean): number {
  const functions = found()?.functions;
  return !functions || state.native ? 0 : currentMeasure().graph(true).rows().filter(({ fn }) => functions[fn] && !isShown(fn)).length;
}

interface Step {
  box: Box;
  parent?: Step;
}

/** The path to each of the largest boxes that match, from the root. A match below another is left out. */
export function largestMatches(root: Box, functions: boolean[]): Box[][] {
  const paths: Box[][] = [];
  // With the largest last. No box is larger than its parent, so matches come out in order.
  const waiting: Step[] = [{ box: root }];
  while (waiting.length > 0 && paths.length < MAX_MATCHES) {
    const step = waiting.pop() as Step;
    if (functions[step.box.fn]) {
      const path: Box[] = [];
      for (let at: Step | undefined = step; at; at = at.parent) path.push(at.box);
      paths.push(path.reverse());
      continue;
    }
    for (const box of step.box.children) {
      if (box.mayLeadTo(functions)) waiting.splice(waiting.findLastIndex((other) => other.box.value < box.value) + 1, 0, { box, parent: step });
    }
  }
  return paths;
}
