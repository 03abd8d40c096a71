// usage: devtools.mjs BUNDLE SNAPSHOT CLASS. It works on two threads, as it does in the browser.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { MessageChannel, Worker, isMainThread, workerData } from 'node:worker_threads';

const [bundle, file, wanted] = isMainThread ? process.argv.slice(2) : [workerData.bundle];
const devtools = await import(pathToFileURL(bundle).href);

async function load() {
  const channel = new MessageChannel();
  new Worker(new URL(import.meta.url), { workerData: { bundle, port: channel.port2 }, transferList: [channel.port2] });
  const loader = new devtools.HeapSnapshotLoader({ sendEvent: () => {} });
  for await (const piece of fs.createReadStream(file, { encoding: 'utf8', highWaterMark: 1 << 20 })) loader.write(piece);
  loader.close();
  await loader.parsingComplete;
  return loader.buildSnapshot(channel.port1);
}

if (isMainThread) {
  const snapshot = await load();
  let retained = 0;
  for (const nodes = snapshot.allNodes(); nodes.hasNext(); nodes.next()) {
    const node = nodes.item();
    if (node.rawType() === snapshot.nodeObjectType && node.rawName() === wanted) retained += node.retainedSize();
  }
  console.log(JSON.stringify({ nodes: snapshot.nodeCount, total: snapshot.rootNode().retainedSize(), retained }));
  process.exit(0);
} else {
  new devtools.SecondaryInitManager(workerData.port);
}
