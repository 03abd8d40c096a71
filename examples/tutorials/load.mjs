// Sends COUNT requests to a URL, one after another, and prints their median latency.
// usage: node load.mjs URL [COUNT]
const [url, count = '500'] = process.argv.slice(2);
if (!url || !(Number(count) >= 1)) {
  console.error('usage: node load.mjs URL [COUNT]');
  process.exit(2);
}

const latencies = [];
while (latencies.length < Number(count)) {
  const start = performance.now();
  const response = await fetch(url);
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${url} answered with status ${response.status}`);
  latencies.push(performance.now() - start);
}
latencies.sort((a, b) => a - b);
console.log(`${latencies.length} requests, median latency ${latencies[latencies.length >> 1].toFixed(1)} ms`);
