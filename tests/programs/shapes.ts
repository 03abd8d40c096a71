// Types take up lines, so that those of the compiled file differ.
interface Point {
  x: number;
  y: number;
}

type Outline = {
  points: Point[];
};

class Polygon {
  constructor(private outline: Outline) {}

  perimeter(): number {
    let sum = this.outline.points.length;
    for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 33) + i) | 0; // hot line
    return sum;
  }
}

function measureAll(polygon: Polygon): number {
  let sum = 0;
  for (let i = 0; i < 3000; i++) sum ^= polygon.perimeter();
  return sum;
}

console.log(measureAll(new Polygon({ points: [] })) + measureAll(new Polygon({ points: [] })));
export {};
