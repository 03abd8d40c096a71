// For Node and gjs. Makes $MILLIONS million objects, and keeps the last thousand.
const millions = Number(typeof process === 'object' ? process.env.MILLIONS : imports.gi.GLib.getenv('MILLIONS'));
const recent = new Array(1000).fill(null);
for (let i = 0; i < millions * 1e6; i++) recent[i % 1000] = { i };
