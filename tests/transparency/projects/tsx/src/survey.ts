import { makeCity } from '../routes/city.mjs';
import { rankDepots } from '../routes/route.mjs';

export enum Size {
  Village = 8,
  Town = 24,
  City = 36,
}

export interface Depot {
  corner: string;
  longest: number;
}

export class Survey {
  constructor(private readonly size: Size) {}

  best(): Depot {
    if (!(this.size in Size)) throw new RangeError(`no place is ${this.size} corners wide`);
    return rankDepots(makeCity(this.size))[0];
  }
}
