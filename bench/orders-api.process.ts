// An API that responds immediately, so that only the caller is measured.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const orders = Array.from({ length: 10 }, (_, id) => ({ id, customer: `Depot ${id}`, total: id * 19.5 }));
const body = JSON.stringify({ orders });

const server = createServer((_request, response) => {
  response.setHeader("content-type", "application/json").end(body);
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
