import 'dart:collection';
import 'dart:math';

typedef Street = ({String to, int time});

/// The least time from [start] to each corner.
Map<String, int> timesFrom(Map<String, List<Street>> city, String start) {
  final times = {start: 0};
  final queue = Queue.of([start]);
  while (queue.isNotEmpty) {
    final corner = queue.removeFirst();
    for (final (:to, :time) in city[corner] ?? const <Street>[]) {
      final arrival = times[corner]! + time;
      if (times[to] case final known? when known <= arrival) continue;
      times[to] = arrival;
      queue.add(to);
    }
  }
  return times;
}

Future<void> main() async {
  const corners = 1000;
  final city = {
    for (var i = 0; i < corners; i++) '$i': [for (final step in [1, 2, 7]) (to: '${(step * i + 1) % corners}', time: 1 + i * step % 9)],
  };
  await for (final corner in Stream.fromIterable(city.keys)) {
    print('$corner: ${timesFrom(city, corner).values.reduce(max)} minutes');
  }
}
