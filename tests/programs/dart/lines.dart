// The VM keeps a position for the call and for the loop's check, but none for the arithmetic.
int mix(int k) {
  var sum = 1;
  for (var i = 0; i < 10000; i++) { // the check
    sum = (((((sum * k + i) * k + i) * k + i) * k + i) * k + i) * k & 0xffffff;
  }
  return sum;
}

void main(List<String> args) {
  var total = 0;
  for (var i = 0; i < 8000; i++) {
    total += mix(i + args.length); // the call
  }
  print(total);
}
