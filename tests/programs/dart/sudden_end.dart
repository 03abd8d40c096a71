// Ends after a given time, while its isolates are busy: sudden_end.dart return|exit|throw MILLISECONDS
import 'dart:io';
import 'dart:isolate';

final kept = List<Object?>.filled(2000, null);

void keep(int i) => kept[i % kept.length] = ['$i' * 9, i];

void churn(int milliseconds) {
  final watch = Stopwatch()..start();
  for (var i = 0; watch.elapsedMilliseconds < milliseconds; i++) keep(i);
}

Future<void> main(List<String> args) async {
  await Isolate.spawn(churn, 1000000);
  for (final watch = Stopwatch()..start(); watch.elapsedMilliseconds < int.parse(args[1]);) {
    await Isolate.spawn(churn, 5);
    churn(10);
  }
  print('ending');
  if (args[0] == 'exit') exit(3);
  if (args[0] == 'throw') throw StateError('the end');
}
