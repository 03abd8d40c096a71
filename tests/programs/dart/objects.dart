// Allocates known numbers of objects with known fates.
import 'dart:developer';
import 'dart:isolate';
import 'dart:typed_data';

class Small { Object? a, b, c, d; }
class Short { Object? a; }
class Medium { Object? a; }
class Immortal { Object? a; }
class Answer { final text = List<Object?>.filled(200, null); }
class Audit { Object? a, b, c, d; }

final sink = List<Object?>.filled(64, null);
final kept = <Object>[];
final mediums = List<Object?>.filled(6, null);

@pragma('vm:never-inline')
void makeSmall(int count) {
  for (var i = 0; i < count; i++) sink[i & 63] = Small();
}

@pragma('vm:never-inline')
void makeLarge(int count) {
  for (var i = 0; i < count; i++) sink[i & 63] = Float64List(496);
}

// These are too large for new space.
@pragma('vm:never-inline')
void makeHuge(int count) {
  for (var i = 0; i < count; i++) sink[i & 63] = Uint8List(300000);
}

@pragma('vm:never-inline')
void audit() {
  for (var i = 0; i < 20; i++) kept.add(Audit());
}

// Dart has no call for it, so this fills old space until a full collection has begun and ended.
void collect() {
  for (final before = reachabilityBarrier; reachabilityBarrier < before + 2;) sink[0] = Uint8List(300000);
}

@pragma('vm:never-inline')
void step(int round) {
  if (round < 9) List.generate(5000, (_) => Short());
  mediums[round % 6] = round < 9 ? List.generate(5000, (_) => Medium()) : null;
  if (round < 9) kept.add(List.generate(5000, (_) => Immortal()));
  if (round >= 5) mediums[(round - 5) % 6] = null;
}

void serve(bool leaks) {
  final cache = List<Answer?>.filled(500, null);
  for (var request = 1; request <= 6000; request++) {
    cache[request % 500] = Answer();
    if (leaks) audit();
    if (request % 300 == 0) collect();
  }
}

Future<void> main(List<String> args) async {
  switch (args[0]) {
    case 'counts':
      // An isolate gives up its allocation buffer whenever it waits.
      for (var i = 0; i < 200; i++) {
        makeSmall(10000);
        await Future<void>.delayed(const Duration(milliseconds: 1));
      }
      await Isolate.run(() => makeSmall(2000000));
      makeLarge(40000);
    case 'old':
      makeHuge(14000);
    case 'lives':
      for (var round = 0; round < 17; round++) {
        step(round);
        collect();
      }
    default:
      serve(args[0] == 'leak');
  }
}
