// Prints "ready" when its code is hot, keeps 5,000 Sessions, and ends when its input does. It answers each line of input
// with "alive" and its count of rounds.
//
//   split: 60/30/10 by a count of equal steps
//   load:  allocates, while isolates start and end
import 'dart:async';
import 'dart:io';
import 'dart:isolate';

int sixty(int x) {
  for (var i = 0; i < 600; i++) x = x * 1103515245 + 12345;
  return x;
}

int thirty(int x) {
  for (var i = 0; i < 300; i++) x = x * 1103515245 + 12345;
  return x;
}

int ten(int x) {
  for (var i = 0; i < 100; i++) x = x * 1103515245 + 12345;
  return x;
}

class Session {
  Session(this.id);
  final int id;
}

final sessions = [for (var i = 0; i < 5000; i++) Session(i)];
final kept = List<List<int>?>.filled(50000, null);
var sink = 1;
var rounds = 0;

void split() {
  for (var i = 0; i < 5000; i++) sink = ten(thirty(sixty(sink)));
}

void allocate() {
  var sum = 0;
  for (var i = 0; i < 2000; i++) sum += (kept[(rounds * 2000 + i) % kept.length] = [i])[0];
  if (sum != 1999000) exit(1);
}

Future<void> churnIsolates() async {
  for (;;) {
    await Isolate.run(allocate);
    await Future<void>.delayed(const Duration(milliseconds: 10));
  }
}

void main(List<String> arguments) {
  final isLoad = arguments[0] == 'load';
  if (isLoad) churnIsolates();
  Timer.periodic(const Duration(milliseconds: 1), (_) {
    isLoad ? allocate() : split();
    if (++rounds == 100) print('ready');
  });
  stdin.listen((_) => print('alive ${rounds + sink * 0}'), onDone: () => exit(sessions.length == 5000 ? 0 : 1));
  sessions.length;
}
