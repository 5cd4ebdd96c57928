// Buffers are malloc'd. Workers make and compress them, and the main thread frees them.
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");
const { createHash } = require("node:crypto");
const { promisify } = require("node:util");
const zlib = require("node:zlib");

async function produce(seed) {
  for (let i = 0; i < 1500; i++) {
    const bytes = new Uint8Array(1 + ((i * 7919 + seed) % (i % 50 ? 9000 : 900000))).fill(i + seed);
    const copy = Uint8Array.from(zlib.inflateSync(await promisify(zlib.deflate)(bytes)));
    parentPort.postMessage(copy, [copy.buffer]);
  }
}

function consume(seed) {
  const hash = createHash("sha256");
  return new Promise((resolve, reject) =>
    new Worker(__filename, { workerData: seed })
      .on("message", (bytes) => hash.update(bytes))
      .on("error", reject)
      .on("exit", () => resolve(hash.digest("hex"))));
}

if (isMainThread) Promise.all([1, 2, 3, 4].map(consume)).then(console.log);
else produce(workerData);
