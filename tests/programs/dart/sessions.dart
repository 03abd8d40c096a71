// Keeps each of 200,000 sessions in a variable that dies before the program does.
import 'dart:developer';
import 'dart:typed_data';

class Session { Session(this.id); int id, hits = 0; Object? user; }

Object? sink;

@pragma('vm:never-inline')
Session open(int id) => Session(id);

// Dart has no call for it, so this fills old space until a full collection has begun and ended.
void collect() {
  for (final before = reachabilityBarrier; reachabilityBarrier < before + 2;) sink = Uint8List(300000);
}

void main() {
  final sessions = <Session>[];
  for (var id = 0; id < 200000; id++) {
    sessions.add(open(id));
    if (id % 20000 == 19999) collect();
  }
  print(sessions.length);
}
