// Spends known shares of its time on lines that have no call and no check.
import 'dart:typed_data';

import 'burn.dart';

// Each step needs the result of the one before, so a line's time follows the number of its steps.
@pragma('vm:never-inline')
int integers(int k) {
  var sum = k;
  for (var i = 0; i < 10000; i++) {
    sum = ((((((((sum * k + i) * k + i) * k + i) * k + i) * k + i) * k + i) * k + i) * k + i) * k + i; // 9 steps
    sum = ((sum * k + i) * k + i) * k + i; // 3 steps
  }
  return sum & 1;
}

@pragma('vm:never-inline')
int doubles(Float64List list) {
  var x = 1.0;
  for (var i = 0; i < 10000; i++) {
    final a = list[i & 7];
    x = ((x * a + a) * a + a) * a + a; // 3 double steps
    x = ((((((((x * a + a) * a + a) * a + a) * a + a) * a + a) * a + a) * a + a) * a + a) * a + a; // 9 double steps
  }
  return x.toInt();
}

@pragma('vm:prefer-inline')
int inner(int sum, int k) {
  return (((((sum * k ^ k) * k ^ k) * k ^ k) * k ^ k) * k ^ k) * k ^ k; // 6 inner steps
}

@pragma('vm:prefer-inline')
int middle(int sum, int k) {
  sum = inner(sum, k); // calls inner
  return ((((((sum * k ^ k) * k ^ k) * k ^ k) * k ^ k) * k ^ k) * k ^ k); // 6 middle steps
}

@pragma('vm:never-inline')
int outer(int k) {
  var sum = k;
  for (var i = 0; i < 10000; i++) {
    sum = middle(sum, k); // calls middle
    sum = (((((sum * k ^ k) * k ^ k) * k ^ k) * k ^ k) * k ^ k) * k ^ k; // 6 outer steps
  }
  return sum & 1;
}

@pragma('vm:prefer-inline')
int quotient(int a, int b) => (a * 3 + 1) ~/ b;

@pragma('vm:never-inline')
int outerQuotient(int k) => outer(1) + quotient(k, k) + 1;

void printTrace() {
  try {
    for (var k = 500; ; k--) sink += outerQuotient(k);
  } catch (error, trace) {
    print('$error\n$trace');
  }
}

void main(List<String> arguments) {
  if (arguments.contains('trace')) return printTrace();
  final k = arguments.length > 9 ? 2 : 1;
  final list = Float64List(8)..fillRange(0, 8, 0.5);
  burn(600, () => integers(k));
  burn(600, () => doubles(list));
  burn(600, () => outer(k));
}
