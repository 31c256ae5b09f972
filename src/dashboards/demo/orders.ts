import { Widget } from "../../jsx-runtime.ts";
import { el } from "../../widgets/tree.ts";
import { defineModule, defineStep, defineWidget } from "../modules/define.ts";

interface Customer {
  id: string;
  name: string;
  tier: string;
}

const STATUSES = ["open", "paid", "shipped", "cancelled"] as const;

interface Order {
  id: string;
  customerId: string;
  summary: string;
  status: (typeof STATUSES)[number];
  amountCents: number;
  placedAt: string;
}

const CUSTOMERS: Customer[] = [
  { id: "c-1", name: "Harbour Light Roasters", tier: "gold" },
  { id: "c-2", name: "Juniper Ridge Bakery", tier: "standard" },
];

const ROWS: [string, string, Order["status"], number, string][] = [
  ["c-1", "Green coffee, 6 sacks", "shipped", 286_400, "2026-08-03"],
  ["c-2", "Rye flour, 2 pallets", "shipped", 118_000, "2026-08-19"],
  ["c-1", "Valve bags, 4,000", "shipped", 74_250, "2026-08-27"],
  ["c-1", "Sample roaster", "cancelled", 412_000, "2026-09-10"],
  ["c-2", "Proofing baskets, 120", "shipped", 54_600, "2026-09-22"],
  ["c-1", "Green coffee, 9 sacks", "shipped", 431_550, "2026-10-06"],
  ["c-2", "Deck oven stones", "paid", 96_900, "2026-10-28"],
  ["c-1", "Grinder burrs, 4 sets", "paid", 63_600, "2026-11-12"],
  ["c-2", "Butter, 80 kg", "open", 67_200, "2026-11-30"],
  ["c-1", "Gift boxes, 900", "paid", 121_500, "2026-12-01"],
  ["c-1", "Decaf, 3 sacks", "open", 168_300, "2026-12-14"],
];

const ORDERS: Order[] = ROWS.map(([customerId, summary, status, amountCents, placedAt], index) => ({
  id: `o-${1001 + index}`,
  customerId,
  summary,
  status,
  amountCents,
  placedAt,
}));

interface OrderKeys {
  "orders:customerId": string;
  "orders:customer": Customer;
  "orders:orderList": Order[];
}

interface Dashboard {
  kpi: { customer: Customer; counts: Record<string, number>; revenueCents: number };
  table: { customer: Customer; orders: Order[] };
}

const resolveCustomer = defineStep<OrderKeys, Pick<OrderKeys, "orders:customer">>({
  id: "orders:resolve-customer",
  description: 'Finds a demo customer by its id, "c-1" or "c-2".',
  dataType: "orders:customer",
  requires: ["orders:customerId"],
  produces: ["orders:customer"],
  execute({ keys }) {
    const id = keys["orders:customerId"];
    const customer = CUSTOMERS.find((candidate) => candidate.id === id);
    if (!customer) throw new Error(`Unknown customer id: "${id}".`);
    return { data: customer, keys: { "orders:customer": customer } };
  },
});

const listOrders = defineStep<OrderKeys, Pick<OrderKeys, "orders:orderList">>({
  id: "orders:list-customer-orders",
  description: "Lists a customer's orders, newest first, with counts and revenue.",
  dataType: "orders:dashboard",
  requires: ["orders:customer"],
  produces: ["orders:orderList"],
  execute({ keys }) {
    const customer = keys["orders:customer"];
    const orders = ORDERS.filter(({ customerId }) => customerId === customer.id).reverse();
    const byStatus = STATUSES.map((status) => [
      status,
      orders.filter((order) => order.status === status).length,
    ]);
    const counts = { total: orders.length, ...Object.fromEntries(byStatus) };
    const revenueCents = orders
      .filter(({ status }) => status !== "cancelled")
      .reduce((sum, { amountCents }) => sum + amountCents, 0);
    const data: Dashboard = { kpi: { customer, counts, revenueCents }, table: { customer, orders } };
    return { data, keys: { "orders:orderList": orders } };
  },
});

function requireDashboardData(data: Dashboard | null): Dashboard {
  if (data) return data;
  throw new Error(`It needs the step ${listOrders.id}.`);
}

const kpi = defineWidget<OrderKeys, unknown, Dashboard>({
  id: "orders:kpi",
  description: "A customer's revenue and order counts.",
  requires: ["orders:customer"],
  consumes: ["orders:dashboard"],
  size: "half",
  render({ data }) {
    const { customer, counts, revenueCents } = requireDashboardData(data).kpi;
    const figures = [
      { label: "Revenue", value: revenueCents / 100, format: "USD" },
      { label: "Orders", value: counts.total },
    ];
    const byStatus = STATUSES.map((status) => ({ Status: status, Orders: counts[status] }));
    const hints = { type: "bar", horizontal: true, sort: "none", height: 150 };
    return el("div", { style: "display:grid;grid-template:auto 1fr / minmax(0, 1fr);gap:12px" }, [
      Widget({
        kind: "metrics",
        data: figures,
        meta: { title: customer.name, subtitle: `Tier: ${customer.tier}` },
      }),
      Widget({ kind: "chart", data: byStatus, hints, meta: { title: "Orders by status" } }),
    ]);
  },
});

const table = defineWidget<OrderKeys, unknown, Dashboard>({
  id: "orders:table",
  description: "A customer's orders, which the reader can sort.",
  requires: ["orders:customer"],
  consumes: ["orders:dashboard"],
  size: "half",
  render({ data }) {
    const rows = requireDashboardData(data).table.orders.map(
      ({ id, summary, status, amountCents, placedAt }) => ({
        Order: id,
        Items: summary,
        Status: status,
        Placed: placedAt,
        Amount: amountCents / 100,
      }),
    );
    const hints = { formats: { Placed: "date", Amount: "currency" } };
    return Widget({ kind: "table", data: rows, hints, meta: { title: "Orders" } });
  },
});

export const orders = defineModule({
  name: "orders",
  public: true,
  steps: [resolveCustomer, listOrders],
  widgets: [kpi, table],
});
