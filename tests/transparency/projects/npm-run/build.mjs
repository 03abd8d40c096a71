import fs from 'node:fs';
import { makeCity } from './routes/city.mjs';
import { describe, rankDepots } from './routes/route.mjs';

// The title comes from NODE_OPTIONS, so it shows whether the script's own options still arrive.
const lines = rankDepots(makeCity(34, Number(process.argv[2]))).map(describe);
fs.writeFileSync(`${process.title}.txt`, lines.join('\n'));
console.log(`${process.title} ${lines[0]}`);
