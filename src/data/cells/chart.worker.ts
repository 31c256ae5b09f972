// Computes the slice of one large chart. `workerData` is its input, and each message is a batch, or null after the last.
import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { type ColumnBatch, computeSlice } from "./chart-slice.ts";

const port = parentPort as MessagePort;

async function* receiveBatches(): AsyncGenerator<ColumnBatch> {
  for await (const [batch] of on(port, "message")) {
    if (batch === null) return;
    yield batch;
  }
}

port.postMessage(await computeSlice(workerData, receiveBatches()));
