// The types of the module that the build makes from src/analysis/objects/kaplan_meier.h, which documents it.
declare module 'kaplan_meier' {
  export interface Life {
    length: number;
    weight: number;
    is_open: boolean;
  }
  export function ends_before(a: Life, b: Life): boolean;
  export function estimate_survival(sortedLives: Life[], onDeath: (life: Life, surviving: number) => void): void;
  export function has_percentiles(alive: number, all: number): boolean;
  export function has_reached_percentile(surviving: number, percent: number): boolean;
}
