// Does the same work near the root of the stack and 3,000 calls deep, in turn.
var sink = 0;

@pragma('vm:never-inline')
int work() {
  var sum = 1;
  for (var i = 0; i < 10000000; i++) sum = (sum * 33 + i) & 0xffffff;
  return sum;
}

int descend(int depth) => depth == 0 ? work() : descend(depth - 1) + 1;

@pragma('vm:never-inline')
int shallow() => descend(1) + 1;

@pragma('vm:never-inline')
int deep() => descend(3000) + 1;

void main() {
  for (var round = 0; round < 5; round++) sink += descend(1);
  for (var round = 0; round < 40; round++) sink += shallow() + deep();
}
