// Holds 1,234 Sessions in a field called `forgotten`. With `serve` it adds 1,000 for each line that it reads, and
// with `write` it makes a snapshot file itself.
import 'dart:convert';
import 'dart:developer';
import 'dart:io';

class Session { final name = ['one', 'of many'].join(' '); }
class Registry { final forgotten = <Session>[]; }
class Key {}
class Value { final Key key; Value(this.key); }
class Garbage {}
class Holder { final theKey = Key(); }

final registry = Registry();
final holder = Holder();
final table = Expando<Object>();

void add(int count) {
  for (var i = 0; i < count; i++) registry.forgotten.add(Session());
}

void fill() {
  add(1234);
  table[holder.theKey] = Value(holder.theKey);
  for (var i = 0; i < 100; i++) table[Garbage()] = Garbage();
}

void main(List<String> args) {
  fill();
  if (args[0] == 'exit') exit(0);
  if (args[0] == 'write') NativeRuntime.writeHeapSnapshotToFile(args[1]);
  if (args[0] != 'serve') return;
  print(pid);
  stdin.transform(utf8.decoder).transform(const LineSplitter()).listen((_) {
    add(1000);
    print('done');
  });
}
