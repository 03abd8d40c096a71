import { run } from '../calls/known.mjs';

print(await run());
