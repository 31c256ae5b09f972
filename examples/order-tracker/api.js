// A small orders API, kept in memory. Start it with: ORDERS_TOKEN=... node api.js [port]
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const token = process.env.ORDERS_TOKEN;
if (!token) throw new Error("Set ORDERS_TOKEN to the token that callers must send.");

const prices = new Map([
  ["Espresso blend", 24],
  ["Filter roast", 21.5],
  ["Decaf", 26],
]);

let orders = [
  { id: 1041, customer: "Harbour Café", product: "Espresso blend", bags: 40, status: "delivered" },
  { id: 1042, customer: "Northside Bakery", product: "Filter roast", bags: 12, status: "shipped" },
  { id: 1043, customer: "Hotel Meridian", product: "Espresso blend", bags: 65, status: "new" },
  { id: 1044, customer: "Canal Street Books", product: "Decaf", bags: 1, status: "new" },
];
let nextId = 1045;

/** Every route responds with this, so the widget needs no arithmetic of its own. */
function getOverview() {
  const priced = orders.map((order) => ({ ...order, total: order.bags * (prices.get(order.product) ?? 0) }));
  const open = priced.filter((order) => order.status !== "delivered");
  return {
    orders: priced.toReversed(),
    products: [...prices.keys()],
    toShip: open.filter((order) => order.status === "new").length,
    inTransit: open.filter((order) => order.status === "shipped").length,
    openValue: open.reduce((sum, order) => sum + order.total, 0),
  };
}

/** @param {import("node:http").IncomingMessage} request @returns {Promise<number>} The status. */
async function handleRequest(request) {
  if (request.headers.authorization !== `Bearer ${token}`) return 401;
  const readBody = () => /** @type {Promise<(typeof orders)[number]>} */ (json(request));
  const order = orders.find(({ id }) => request.url === `/orders/${id}`);
  if (request.url === "/orders" && request.method === "GET") return 200;
  if (request.url === "/orders" && request.method === "POST") {
    const { customer, product, bags } = await readBody();
    if (!prices.has(product)) return 422;
    orders.push({ id: nextId++, customer, product, bags, status: "new" });
    return 201;
  }
  if (!order) return 404;
  if (request.method === "PATCH") order.status = (await readBody()).status;
  else if (request.method !== "DELETE") return 405;
  else if (order.status !== "new") return 409;
  else orders = orders.filter((other) => other !== order);
  return 200;
}

const server = createServer(async (request, response) => {
  const status = await handleRequest(request).catch(() => 400);
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify(status < 300 ? getOverview() : { status }));
});

server.listen(Number(process.argv[2] ?? 4010), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The orders API is at http://127.0.0.1:${port}`);
});
