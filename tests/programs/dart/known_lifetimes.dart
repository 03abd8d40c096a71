// Objects whose lifetimes are known. It prints the lines that traced_heap.mjs describes.
//
// Unoptimised code keeps a local until its function returns, so only short functions touch a probe.
import 'dart:async';

const steps = 3000;
const held = 300;

int count = 0;

class Probe {
  final int number = ++count;
  Object? other;
}

// The optimiser cannot remove an object that leaves this function.
@pragma('vm:never-inline')
Probe make() => Probe();

class Box {
  Box(this.way, this.number);
  final String way;
  final int number;
  dynamic it;
}

// The VM keeps the numbers without boxes, between the references.
class Mixed {
  Mixed(this.first, this.second);
  double before = 1.5;
  Object? first;
  int between = 1 << 62;
  Object? second;
}

int seed = 1;
int random(int limit) => (seed = (seed * 75 + 74) % 65537) % limit;

final sharedMap = <Box, Probe>{};
final sharedExpando = Expando<Object>();
final sharedKey = Object();
final finalizer = Finalizer<Object>((_) {});
Probe? global;

// It suspends twice at one place, with the probe only the first time.
Iterable<int> holding() sync* {
  for (var turn = 0; turn < 2; ++turn) {
    final Probe? probe = turn == 0 ? take() : null;
    yield turn;
    yield numberOf(probe);
  }
}

Future<int> awaiting(Probe probe, Future<void> future) async {
  await future;
  return probe.number;
}

@pragma('vm:never-inline')
int numberOf(Probe? probe) => probe?.number ?? 0;

Probe? handed;
Probe take() {
  final probe = handed!;
  handed = null;
  return probe;
}

// One function makes the closure, so that it shares its variables with no other.
Object capture(Probe? probe) => () {
  final old = probe;
  probe = null;
  return old?.number;
};

void forget(Box box) => box.it = null;

typedef Way = (void Function(Box, Probe), void Function(Box));

// Each way puts a probe into a box, and has a way to make it unreachable.
final ways = <String, Way>{
  'field': ((box, probe) => box.it = probe, forget),
  'unboxed': ((box, probe) => box.it = Mixed(null, probe), (box) => box.it.second = null),
  'record': ((box, probe) => box.it = (1, named: probe), forget),
  'element': ((box, probe) => box.it = <Object>[1, probe, 2], (box) => box.it[1] = 0),
  'removed': ((box, probe) => box.it = <Probe>[probe], (box) => box.it.removeLast()),
  'fixed': ((box, probe) => box.it = List<Object>.unmodifiable(<Object>[probe].where((_) => true)), forget),
  'closure': ((box, probe) => box.it = capture(probe), forget),
  'captured': ((box, probe) => box.it = capture(probe), (box) => box.it()),
  'cycle': ((box, probe) => box.it = probe.other = [probe], forget),
  'mapValue': ((box, probe) => sharedMap[box] = probe, sharedMap.remove),
  'mapKey': ((box, probe) => box.it = {probe: 1}, (box) => box.it.clear()),
  'expandoKey': ((box, probe) => sharedExpando[box.it = probe] = [probe], forget),
  'expandoValue': ((box, probe) => sharedExpando[box.it = Object()] = probe, forget),
  'expandoEntry': ((box, probe) => sharedExpando[box] = probe, (box) => sharedExpando[box] = null),
  'expandoTable': ((box, probe) => box.it = Expando<Probe>()..[sharedKey] = probe, forget),
  'expandoConstant': ((box, probe) => box.it = Expando<Probe>()..[const Object()] = probe, forget),
  'weak': ((box, probe) => box.it = <Object?>[probe, WeakReference(probe)], (box) => box.it[0] = null),
  'finalized': ((box, probe) => finalizer.attach(box.it = probe, 1, detach: probe), forget),
  'future': ((box, probe) => box.it = Future.value(probe), forget),
  'listener': ((box, probe) => box.it = Completer<void>()..future.whenComplete(capture(probe) as dynamic), forget),
  'abandoned': ((box, probe) => awaiting(probe, (box.it = Completer<void>()).future), forget),
  'awaited': ((box, probe) => awaiting(probe, (box.it = Completer<void>()).future), (box) => box.it.complete()),
  'generator': (start, forget),
  'resumed': (start, (box) => box.it..moveNext()..moveNext()),
};
final names = ways.keys.toList();

void start(Box box, Probe probe) {
  handed = probe;
  box.it = holding().iterator..moveNext();
}

final boxes = List<Box?>.filled(held, null);
final lines = <String>[];

void hold(int index) {
  final way = names[random(names.length)];
  ways[way]!.$1(boxes[index] = Box(way, count + 1), make());
}

void drop(int index) {
  final box = boxes[index]!;
  ways[box.way]!.$2(box);
  lines.add('${box.number},$count,${box.way}');
}

void tick() => lines.add('${make().number},$count,temporary');

@pragma('vm:never-inline')
void report(Probe probe, String way) => lines.add('${probe.number},$count,$way');

void local() {
  final probe = make();
  tick();
  report(probe, 'local');
}

void replaceGlobal() {
  if (global != null) report(global!, 'static');
  global = null;
  global = make();
}

// Enough for new space to be collected many times. Some lists are too large for it.
@pragma('vm:never-inline')
List<int> litter(int step) => List.filled(step % 50 == 0 ? 40000 : 200, 0);

Future<void> main() async {
  for (var index = 0; index < held; ++index) hold(index);
  for (var step = 1; step <= steps; ++step) {
    final index = random(held);
    drop(index);
    await Future<void>.delayed(Duration.zero);
    tick();
    hold(index);
    local();
    if (step % 10 == 0) replaceGlobal();
    litter(step);
  }
  hold(0);
  print(lines.join('\n'));
}
