// usage: memlab.cjs SNAPSHOT CLASS
'use strict';
const { getFullHeapFromFile } = require('@memlab/heap-analysis');

const [file, wanted] = process.argv.slice(2);
getFullHeapFromFile(file).then(({ nodes }) => {
  let retained = 0;
  nodes.forEach((node) => {
    if (node.type === 'object' && node.name === wanted) retained += node.retainedSize;
  });
  console.log(JSON.stringify({ nodes: nodes.length, total: nodes.get(0)?.retainedSize, retained }));
});
