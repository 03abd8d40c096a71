// Holds 1,234 Sessions in a field called `forgotten`. With `serve` it adds 1,000 for each line that it reads.
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

// The engine merges equal strings of up to 500 characters as they leave the nursery.
class Session { name = ['one', 'of many', '.'.repeat(500)].join(' '); }
class Registry { forgotten = []; }
class Key {}
class Value { constructor(key) { this.key = key; } }
class Garbage {}

const registry = new Registry();
const table = new WeakMap();
const holder = { theKey: new Key() };
// A module's variable that no function uses ends with its top-level code.
Object.assign(globalThis, { table, holder });
const add = (count) => registry.forgotten.push(...Array.from({ length: count }, () => new Session()));

function serve() {
  const loop = new GLib.MainLoop(null, false);
  const input = new Gio.DataInputStream({ base_stream: new Gio.UnixInputStream({ fd: 0 }) });
  const next = () =>
    input.read_line_async(0, null, (stream, result) => {
      if (stream.read_line_finish(result)[0] === null) return loop.quit();
      add(1000);
      print('done');
      next();
    });
  print(new Gio.Credentials().get_unix_pid());
  next();
  loop.run();
}

add(1234);
table.set(holder.theKey, new Value(holder.theKey));
for (let i = 0; i < 100; i++) table.set(new Garbage(), new Garbage());
if (System.programArgs[0] === 'exit') System.exit(0);
if (System.programArgs[0] === 'serve') serve();
