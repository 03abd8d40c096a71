// For gjs. `borrow` passes 400 MB of text to C. `lose` has GLib copy 40 MB and keep it.
import GLib from 'gi://GLib';

const text = 'x'.repeat(40959);
let serial = 0;

function borrow() {
  for (let i = 0; i < 10; i++) GLib.utf8_strlen(text, 0);
}

function lose() {
  GLib.quark_from_string(String(serial++).padEnd(40959));
}

for (let round = 0; round < 1000; round++) {
  borrow();
  lose();
  GLib.usleep(1000);
}
