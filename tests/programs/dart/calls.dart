// The calls of calls/known.mjs, and then some that make the VM deoptimize.
import 'dart:io';
import 'dart:isolate';

int fib(int n) => n < 2 ? n : fib(n - 1) + fib(n - 2);

int thrower(int depth) {
  if (depth == 0) throw StateError('bottom');
  return thrower(depth - 1) + 1;
}

void afterCatch() {}
void catcher() {
  try {
    thrower(5);
  } on StateError {
    afterCatch();
  }
}

bool isEven(int n) => n == 0 || isOdd(n - 1);
bool isOdd(int n) => n != 0 && isEven(n - 1);

int step(int i) => i + 1;
Iterable<int> numbers() sync* {
  for (var i = 0; i < 5; i++) yield step(i);
}

int consume(int value) => value;

void afterAwait() {}
void afterRejection() {}
Future<void> rejecter() async {
  await null;
  throw StateError('late');
}

Future<void> waiter() async {
  for (var i = 0; i < 3; i++) {
    await Future.delayed(Duration(milliseconds: 100));
    afterAwait();
  }
  try {
    await rejecter();
  } on StateError {
    afterRejection();
  }
}

@pragma('vm:prefer-inline')
int tiny(int x) => x + 1;
int hot() {
  var sum = 0;
  for (var i = 0; i < 3000000; i++) sum = tiny(sum);
  return sum;
}

void slowOnce(int ms) {
  if (ms > 0) sleep(Duration(milliseconds: ms + 1));
}

class Box {
  final int _size;
  Box(this._size);
  int get size => _size;
  Box grow() => Box(size + 1);
}

int inThread(int i) => i;
void thread() {
  for (var i = 0; i < 100000; i++) inThread(i);
}

dynamic changing(dynamic a) => a + a;
Stream<int> flow() async* {
  for (var i = 0; i < 100000; i++) yield await hotAsync(i);
}

Future<int> hotAsync(int i) async => i.isEven ? i : await i;

Future<void> main() async {
  final threads = [for (var i = 0; i < 3; i++) Isolate.run(thread)];
  var sum = fib(20) + hot() + (isEven(1000) ? 1 : 0);
  for (var i = 0; i < 100; i++) catcher();
  final tearOff = consume;
  for (var i = 0; i < 10; i++) for (final value in numbers()) sum += tearOff(value);
  for (var i = 0; i < 200; i++) slowOnce(i == 70 ? 80 : 0);
  for (var i = 0; i < 7; i++) (Box(i) as dynamic).grow();
  await Future.wait([waiter(), waiter(), ...threads]);
  for (var i = 0; i < 900000; i++) changing(i < 300000 ? i : i < 600000 ? 0.5 : 'a');
  await flow().drain();
  print(sum);
}
