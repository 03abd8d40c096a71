// For gjs: a callback of GLib's main loop that spends its time in GLib.
// @ts-expect-error Only gjs has this module.
import GLib from 'gi://GLib';

const loop = new GLib.MainLoop(null, false);
let digest = '';
let rounds = 0;

function hashBlocks() {
  for (let block = 0; block < 300; block++) digest = GLib.compute_checksum_for_string(GLib.ChecksumType.SHA256, digest.padEnd(4000, '.'), -1);
}

GLib.idle_add(GLib.PRIORITY_DEFAULT, function onIdle() {
  hashBlocks();
  if (++rounds === 150) loop.quit();
  return rounds < 150;
});
loop.run();
print(digest);
