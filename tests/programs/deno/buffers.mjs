// Each of these functions makes 128 MiB of contents. V8 allocates the first kind, and Deno's Rust code the other.
/* global Deno */
const TOTAL = 128 << 20;
const recent = new Array(8).fill(null);
const [file] = Deno.args;

function repeat(make) {
  for (let i = 0, made = 0; made < TOTAL; i++) made += (recent[i & 7] = make()).byteLength;
}

const typedArrays = () => new Float64Array(1 << 12);
const read = () => Deno.readFileSync(file);
repeat(typedArrays);
repeat(read);
