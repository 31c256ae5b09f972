// The minimum work of an action: `/fetch` makes one bare fetch. Any other path responds from a cache.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const fetchOrders = async () => (await fetch(process.argv[2] ?? "")).json();
const cachedOrders = await fetchOrders();

const server = createServer(async (request, response) => {
  response.end(JSON.stringify(request.url === "/fetch" ? await fetchOrders() : cachedOrders));
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
