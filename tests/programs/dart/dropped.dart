// Builds one holder of each class, and prints its pid. After a line of input it drops them one by one, and prints
// the bytes that the VM then no longer counts.
import 'dart:convert';
import 'dart:ffi';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

final vm = DynamicLibrary.process();
final malloc = vm.lookupFunction<Pointer<Uint8> Function(IntPtr), Pointer<Uint8> Function(int)>('malloc');
final free = vm.lookup<NativeFinalizerFunction>('free');

List<T> many<T>(int count, T Function(int) make) => List.generate(count, make);
Object payload() => Uint8List(160000);

// These outlive the holders.
final keys = many(50, (_) => Object());
final table = Expando<Object>();
final finalizer = Finalizer<Object>((_) {});
final nativeFinalizer = NativeFinalizer(free);
final shared = Uint8List(8 << 20);
final weak = <Object>[];

class Resource implements Finalizable {}

class Due {}

class Plain { final tree = many(200, (i) => (many(1000, (j) => (i, j)), shared)); }
class Strings { final byKey = {for (var i = 0; i < 2000; i++) 'k$i-'.padRight(3000, i.isEven ? '.' : '€'): i}; }
class TypedData { final views = [Uint8List(3 << 20), Float64List(1 << 19).buffer.asUint8List(0, 1), Uint8List.sublistView(shared)]; }
class ExternalData {
  final lists = many(4, (_) => malloc(1 << 20).asTypedList(1 << 20, finalizer: free));
  final moved = TransferableTypedData.fromList([Uint8List(2 << 20)]).materialize();
  final unmoved = TransferableTypedData.fromList([Uint8List(2 << 20)]);
}
class NativeResources {
  final resources = many(8, (_) => Resource());
  NativeResources() { for (final each in resources) nativeFinalizer.attach(each, malloc(1).cast(), externalSize: 1 << 20); }
}
class WeakKeys {
  final own = many(50, (_) => Object());
  WeakKeys() { for (final key in own) table[key] = [key, payload()]; }
}
class WeakTable {
  final own = Expando<Object>();
  WeakTable() { for (final key in keys) own[key] = [key, payload()]; }
}
// The entries of a table that is garbage must not count for their keys.
class KeysOfDeadTable {
  final own = many(50, (_) => [payload()]);
  KeysOfDeadTable() {
    final dead = Expando<Object>();
    for (final key in own) dead[key] = payload();
  }
}
class WeakTargets {
  final targets = many(50, (_) => payload());
  WeakTargets() { weak.addAll(targets.map(WeakReference.new)); }
}
class Finalized {
  final targets = many(50, (_) => payload());
  Finalized() { for (final target in targets) finalizer.attach(target, 0, detach: target); }
}
class Registry {
  final own = Finalizer<Object>((_) {});
  Registry() { for (final key in keys) own.attach(key, payload()); }
}

Object? scrap;
final live = <String, Object>{};

void build() {
  for (final holder in [Plain(), Strings(), TypedData(), ExternalData(), NativeResources(), WeakKeys(), WeakTable(), WeakTargets(), Finalized(), Registry(), KeysOfDeadTable()]) {
    live['${holder.runtimeType}'] = holder;
  }
}

Future<int> settledBytes() async {
  final execute = vm.lookupFunction<Pointer Function(Pointer, Pointer), Pointer Function(Pointer, Pointer)>('Dart_ExecuteInternalCommand');
  final command = malloc(7)..asTypedList(7).setAll(0, ascii.encode('gc-now\x00'));
  for (var i = 0; i < 3; i++) {
    await Future<void>.delayed(Duration.zero);
    // A full collection leaves dead objects in the count of the new space, so scavenges first empty that.
    for (var j = 0; j < 500; j++) scrap = payload();
    execute(command, nullptr);
  }
  final group = vm.lookupFunction<Pointer Function(), Pointer Function()>('Dart_CurrentIsolateGroup')();
  int metric(String name) => vm.lookupFunction<Int64 Function(Pointer), int Function(Pointer)>('Dart_IsolateGroupHeap${name}Metric')(group);
  return metric('OldUsed') + metric('OldExternal') + metric('NewExternal');
}

Future<void> main() async {
  build();
  // Until this thread reads a line, no finalizer can run.
  many(20, (_) => finalizer.attach(Object(), Due()));
  print(pid);
  stdin.readLineSync();
  final freed = <String, int>{};
  await settledBytes();
  var before = await settledBytes();
  for (final name in live.keys.toList()) {
    live.remove(name);
    final after = await settledBytes();
    freed[name] = before - after;
    before = after;
  }
  print(jsonEncode(freed));
}
