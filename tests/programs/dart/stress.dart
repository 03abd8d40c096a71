// Isolates that allocate hard, throw, deoptimize and come and go. Prints a checksum.
import 'dart:isolate';

num churn() {
  final kept = <int, List<dynamic>>{};
  final repeated = RegExp(r'(\d)\1');
  num sum = 0;
  for (var i = 0; i < 60000; i++) {
    kept[i % 5000] = ['$i' * 20, i % 10000 == 9999 ? 0.5 : i];
    try {
      if (i % 100 == 0) throw StateError('$i');
    } on StateError catch (error, trace) {
      sum += error.message.length + ('$trace'.isEmpty ? 0 : 1);
    }
    sum += (repeated.hasMatch('$i') ? 1 : 0) + (kept[i * 7 % 5000]?[1] ?? 0);
  }
  return sum;
}

Future<void> main() async {
  print(await Future.wait([for (var i = 0; i < 3; i++) Isolate.run(churn).then((sum) async => sum + await Isolate.run(churn))]));
}
