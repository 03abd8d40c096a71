// As calls.js.
int next(int x) => (x * 31 + 7) & 0xffff;

int spin() {
  var x = 0;
  for (var i = 0; i < 10000; i++) x = next(x);
  return x;
}

void main() {
  for (var i = 0; i < 3000; i++) spin();
}
