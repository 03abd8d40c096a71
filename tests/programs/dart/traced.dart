// Things that could go wrong under the heap tracer. The first argument names one, and the second is a folder.
import 'dart:async';
import 'dart:convert';
import 'dart:developer';
import 'dart:ffi';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

class Probe {
  Object? other;
}

class Tick {}

Object? sink;

// After so many allocations, the tracer has protected each page that the program no longer writes to.
void litter([int count = 2000]) {
  for (var i = 0; i < count; ++i) sink = [i];
}

void ticks(int count) {
  for (var i = 0; i < count; ++i) sink = Tick();
}

// Small lists share their pages with objects that have references, and large ones share their ends.
List<Uint8List> coldBuffers() {
  final buffers = [for (final size in [16, 100, 5000, 20000]) (Probe(), Uint8List(size), Probe())];
  litter();
  return [for (final (_, buffer, _) in buffers) buffer];
}

int sumOf(List<int> bytes) => bytes.fold(0, (sum, byte) => sum + byte);

File dataIn(String folder) => File('$folder/data')..writeAsBytesSync(List.generate(30000, (i) => i % 251));

Future<void> systemCalls(String folder) async {
  final file = dataIn(folder).openSync();
  for (final buffer in coldBuffers()) {
    litter();
    print('${file.readIntoSync(buffer)} ${sumOf(buffer)}');
  }
  print(sumOf(gzip.decode(gzip.encode(await dataIn(folder).readAsBytes()))));
  print((await Process.run('echo', ['child'])).stdout);
}

@Native<Int Function(Pointer<Uint8>, Int)>(isLeaf: true)
external int open(Pointer<Uint8> path, int flags);

@Native<Long Function(Int, Pointer<Uint8>, Size)>(isLeaf: true)
external int read(int descriptor, Pointer<Uint8> buffer, int size);

@Native<Double Function(Double, Pointer<Int32>)>(isLeaf: true)
external double frexp(double value, Pointer<Int32> exponent);

typedef Compare = Int Function(Pointer<Int32>, Pointer<Int32>);

@Native<Void Function(Pointer<Int32>, Size, Size, Pointer<NativeFunction<Compare>>)>()
external void qsort(Pointer<Int32> numbers, int count, int size, Pointer<NativeFunction<Compare>> compare);

@Native<Pointer<Int32> Function(Size, Size)>()
external Pointer<Int32> calloc(int count, int size);

@Native<Void Function(Pointer<Void>)>()
external void free(Pointer<Void> memory);

int compare(Pointer<Int32> a, Pointer<Int32> b) {
  litter(20);
  return a.value - b.value;
}

void ffi(String folder) {
  final path = utf8.encode('${dataIn(folder).path}\x00');
  final descriptor = open(path.address, 0);
  for (final buffer in coldBuffers()) {
    litter();
    print('${read(descriptor, buffer.address, buffer.length)} ${sumOf(buffer)}');
  }
  final exponent = Int32List(1);
  print('${frexp(48, exponent.address)} $exponent');
  final library = DynamicLibrary.process();
  print(Native.addressOf<NativeFunction<Long Function(Int, Pointer<Uint8>, Size)>>(read) == library.lookup('read'));

  final numbers = calloc(50, 4);
  final list = numbers.asTypedList(50, finalizer: Native.addressOf(free))..setAll(0, [for (var i = 0; i < 50; ++i) i * 37 % 50]);
  qsort(numbers, 50, 4, Pointer.fromFunction<Compare>(compare, 0));
  print(list);
}

Map<String, Object> message(int number) {
  final key = Probe();
  return {'list': List.filled(20000, number), 'set': {key, 'a$number'}, 'weak': Expando<int>()..[key] = number, 'bytes': Uint8List(9)};
}

int digest(Map<String, Object> message) {
  litter(300);
  final key = (message['set'] as Set).first;
  return sumOf(message['list'] as List<int>) + (message['weak'] as Expando<int>)[key]!;
}

Future<int> exchange(int number) {
  final sent = message(number);
  return Isolate.run(() => message(digest(sent) % 7)).then(digest);
}

Future<void> isolates(String folder) async {
  for (var round = 0; round < 8; ++round) print(await Future.wait([for (var i = 0; i < 3; ++i) exchange(round + i)]));
}

Future<void> groups(String folder) async {
  final port = ReceivePort();
  await Isolate.spawnUri(Platform.script, ['child', folder], port.sendPort, onExit: port.sendPort);
  print(await port.takeWhile((answer) => answer != null).toList());
  litter(60000);
}

// The read blocks while it has the address of the buffer, until the other isolate has allocated.
Future<void> pipe(String folder) async {
  final path = '$folder/pipe';
  Process.runSync('mkfifo', [path]);
  final reader = Isolate.run(() {
    final buffer = coldBuffers().first;
    return '${File(path).openSync().readIntoSync(buffer)} ${sumOf(buffer)}';
  });
  final writer = await Process.start('sh', ['-c', 'exec cat > "\$0"', path]);
  while (!isReadingPipe()) await Future<void>.delayed(const Duration(milliseconds: 50));
  litter();
  writer.stdin.add([1, 2, 3]);
  await writer.stdin.close();
  print(await reader);
  File(path).deleteSync();
}

// The other isolate reads 16 bytes, and no other thread does. Reading a whole file would make an external buffer, and
// enough of those start a collection.
bool isReadingPipe() => Directory('/proc/self/task').listSync().any((task) {
  try {
    final file = File('${task.path}/syscall').openSync();
    final bytes = Uint8List(64);
    file.readIntoSync(bytes);
    file.closeSync();
    return RegExp(r'^0 \S+ \S+ 0x10 ').hasMatch(String.fromCharCodes(bytes));
  } on FileSystemException {
    return false;
  }
});

@pragma('vm:never-inline')
int depth(int level) => depth(level + 1) + 1;

Future<void> errors(String folder) async {
  for (final fail in [() => depth(0), () => List.filled(1 << 39, 0), () => int.parse('x'), () => (sink as dynamic).missing(Probe())]) {
    try {
      fail();
    } catch (error) {
      print(error.runtimeType);
    }
    litter();
  }
  print(RegExp(r'(\d+)-(\w+)').allMatches('1-a 22-bb').map((match) => match[2]).toList());
  print(await Stream.periodic(Duration.zero, (i) => {i: const {1: 2}[i]}).take(3).toList());
  exit(3);
}

// Each flag has one writer. The other isolate takes a probe out of the heap, and holds it while it spins.
@pragma('vm:never-inline')
int load(Pointer<Int32> flags, int index) => flags[index];

@pragma('vm:never-inline')
void holdUntilAsked(Pointer<Int32> flags, int round) {
  final probe = sink as Probe;
  sink = null;
  flags[0] = round;
  while (load(flags, 1) != round) {}
  keep(probe);
}

@pragma('vm:never-inline')
void keep(Probe probe) => probe.other = null;

@pragma('vm:never-inline')
void makeProbe() => sink = Probe();

const rounds = 10;

void holdProbes(int address) {
  final flags = Pointer<Int32>.fromAddress(address);
  for (var round = 1; round <= rounds; ++round) {
    makeProbe();
    holdUntilAsked(flags, round);
    flags[2] = round;
  }
}

Future<void> handOver(String folder, {bool hasOwnHeap = false}) async {
  final address = calloc(3, 4).address;
  final end = ReceivePort();
  await (hasOwnHeap
      ? Isolate.spawnUri(Platform.script, [], address, onExit: end.sendPort)
      : Isolate.spawn(holdProbes, address, onExit: end.sendPort));
  final flags = Pointer<Int32>.fromAddress(address);
  for (var round = 1; round <= rounds; ++round) {
    while (flags[0] != round) await Future<void>.delayed(const Duration(milliseconds: 1));
    ticks(10);
    flags[1] = round;
    while (load(flags, 2) < round) {}
    ticks(10);
  }
  await end.first;
}

WeakReference<Probe> weakProbe() => WeakReference(Probe()..other = Probe());

Probe? revived;
void revive(WeakReference<Probe> reference) => revived = reference.target!;

void revival(String folder) {
  final reference = weakProbe();
  ticks(1000);
  revive(reference);
  ticks(1000);
  revived = null;
  ticks(1000);
}

// The VM keeps each UserTag, and so its label. The second label is old by then.
String? label;
void makeLabel(int length) => label = 'x' * length;

void handToVm() {
  UserTag(label!);
  label = null;
}

void labels(String folder) {
  makeLabel(3000);
  handToVm();
  makeLabel(4000);
  for (var i = 0; i < 3000; ++i) sink = Uint8List(20000);
  handToVm();
  makeLabel(5000);
  label = null;
  litter();
}

void leave(String folder) {
  makeProbe();
  revived = Probe();
  sink = null;
  Isolate.exit();
}

Future<void> main(List<String> arguments, [Object? parent]) async {
  if (parent is int) return holdProbes(parent);
  if (parent is SendPort) {
    litter(60000);
    return parent.send([sumOf(coldBuffers().last), 'done']);
  }
  final parts = {
    'systemCalls': systemCalls,
    'ffi': ffi,
    'isolates': isolates,
    'groups': groups,
    'pipe': pipe,
    'errors': errors,
    'handOver': handOver,
    'handOverInOwnHeap': (folder) => handOver(folder, hasOwnHeap: true),
    'revival': revival,
    'labels': labels,
    'leave': leave,
  };
  await (parts[arguments[0]] as dynamic)(arguments[1]);
}
