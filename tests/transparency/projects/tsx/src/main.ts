import { writeFile } from 'node:fs/promises';
import { describe } from '../routes/route.mjs';
import { type Depot, Size, Survey } from './survey';

const depots: Depot[] = [Size.Village, Size.Town, Size.City].map((size) => new Survey(size).best());
console.log(depots.map(describe).join('\n'));
await writeFile('depots.json', JSON.stringify(depots));

// The stack goes through tsx's source maps.
try {
  new Survey(Number(process.argv[2])).best();
} catch (error) {
  console.error(error);
  process.exitCode = 3;
}
