// Two routes share one helper, and all the work is done after an `await`. `heavy` asks three times as often as `light`.
// Each route reaches the helper in one of several ways.
import 'dart:async';

Object? kept;

@pragma('vm:never-inline')
void work() {
  for (var i = 0; i < 20000; i++) {
    kept = [i, i];
  }
}

Future<void> turn() => Future.delayed(Duration.zero);

Future<void> helper() async {
  await turn();
  work();
}

Future<void> failing() async {
  try {
    await turn().then((_) => Future<void>.error('no'));
  } catch (_) {
    work();
  }
}

Stream<int> produce() async* {
  await turn();
  work();
  yield 1;
}

Future<void> forward() async {
  await null;
  return helper();
}

Future<void> direct() async {
  await helper();
}

Future<void> all() async {
  await Future.wait([turn(), helper()]);
}

Future<void> record() async {
  await (turn(), helper()).wait;
}

Future<void> limited() async {
  await helper().timeout(const Duration(hours: 1));
}

Future<void> chained() async {
  await helper().then((_) {}).catchError((_) {}).whenComplete(() {});
}

Future<void> returned() async {
  await forward();
}

Future<void> rejected() async {
  await failing();
}

Future<void> iterated() async {
  await for (final item in produce()) {
    kept = item;
  }
}

Future<void> heavy(Future<void> Function() way) async {
  await way();
}

Future<void> light(Future<void> Function() way) async {
  await way();
  kept = null; // The AOT compiler would merge two functions with the same code.
}

// The order is random, so that no route is in step with the collector.
Future<void> main(List<String> arguments) async {
  final ways = [direct, all, record, limited, chained, returned, rejected, iterated];
  for (var round = 0; round < int.parse(arguments[0]); round++) {
    final requests = [for (final way in ways) for (final route in [heavy, heavy, heavy, light]) (route, way)]..shuffle();
    await Future.wait([for (final (route, way) in requests) route(way)]);
  }
  print(kept);
}
