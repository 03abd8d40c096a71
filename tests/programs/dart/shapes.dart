// Spends time in each kind of function and in two more isolates, and causes each kind of event.
import 'dart:io';
import 'dart:isolate';

import 'burn.dart';

@pragma('vm:never-inline')
int spin() {
  var sum = 1;
  for (var i = 0; i < 50000; i++) sum = (sum * 33 + i) & 0xffffff;
  return sum;
}

class _Odd_Name {
  final int value;

  @pragma('vm:never-inline')
  _Odd_Name.named() : value = spin();

  @pragma('vm:never-inline')
  int _do_it() => spin() + value;
}

// It needs no frame.
@pragma('vm:never-inline')
double leaf(double x) => 1 / (1 / (1 / (1 / (1 / (x + 1) + 2) + 3) + 4) + 5);

@pragma('vm:never-inline')
int callsLeaf() {
  var x = sink.toDouble();
  for (var i = 0; i < 10000; i++) x = leaf(x);
  return x.toInt();
}

@pragma('vm:never-inline')
dynamic twice(dynamic x) => x + x;

@pragma('vm:never-inline')
void inFirst() => burn(200, spin);

@pragma('vm:never-inline')
void inSecond() => burn(200, spin);

@pragma('vm:never-inline')
void sleeps() {
  sleep(const Duration(milliseconds: 300));
}

Future<void> main() async {
  burn(100, () => _Odd_Name.named().value);
  burn(100, _Odd_Name.named()._do_it);
  burn(400, callsLeaf);
  burn(300, () => List.generate(10000, (i) => twice(i)).length);
  twice('a');
  // First, since every isolate helps to mark a large heap, and that would come out of their time.
  await Future.wait([Isolate.run(inFirst, debugName: 'first'), Isolate.run(inSecond, debugName: 'second')]);
  final kept = [for (var i = 0; i < 1500000; i++) List.filled(8, i)];
  sleeps();
  print('${kept.length} ${Platform.executableArguments.where((flag) => flag.contains('timeline'))}');
}
