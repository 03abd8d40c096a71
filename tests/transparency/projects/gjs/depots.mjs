import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import { makeCity } from './routes/city.mjs';
import { describe, rankDepots } from './routes/route.mjs';

const loop = new GLib.MainLoop(null, false);
const lines = rankDepots(makeCity(26)).map(describe);
const bytes = new GLib.Bytes(new TextEncoder().encode(lines.join('\n')));

Gio.File.new_for_path('depots.txt').replace_contents_bytes_async(bytes, null, false, Gio.FileCreateFlags.NONE, null, (file, result) => {
  file.replace_contents_finish(result);
  print(lines[0], GLib.compute_checksum_for_bytes(GLib.ChecksumType.SHA256, bytes));
  loop.quit();
});
loop.run();
