// Makes a title of its arguments, as npm does. Threads inherit it unless libuv names them, as its later versions do,
// so this hands it to them itself.
'use strict';
const fs = require('node:fs');
const { pbkdf2 } = require('node:crypto');

process.title = ['app', ...process.argv.slice(2)].join(' ');
pbkdf2('a', 'b', 1, 64, 'sha512', () => {
  for (const tid of fs.readdirSync('/proc/self/task')) {
    const file = `/proc/self/task/${tid}/comm`;
    if (fs.readFileSync(file, 'utf8').startsWith('libuv')) fs.writeFileSync(file, process.title);
  }
  pbkdf2('a', 'b', 500_000, 64, 'sha512', () => {});
});
