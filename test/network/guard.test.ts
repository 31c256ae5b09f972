// These tests open no socket and send no DNS query: the resolver is a stub.
import { isIP } from "node:net";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseOrigin } from "../../src/config/network.ts";
import { isLoopbackHost, isPublicAddress } from "../../src/network/address.ts";
import { createGuard } from "../../src/network/guard.ts";

const BLOCKED = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
];

const blockedIpv4 = fc.tuple(fc.constantFrom(...BLOCKED), fc.nat()).map(([range, offset]) => {
  const [start, bits] = range.split("/");
  const bytes = Buffer.from(start.split(".").map(Number));
  bytes.writeUInt32BE(bytes.readUInt32BE() + (offset % 2 ** (32 - Number(bits))));
  return bytes;
});

function getAddressForms(bytes: Buffer): string[] {
  const dotted = bytes.join(".");
  const hex = `${bytes.toString("hex", 0, 2)}:${bytes.toString("hex", 2)}`;
  return [dotted, `::ffff:${dotted}`, `::ffff:${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`];
}

const createResolver =
  (...addresses: string[]) =>
  async () =>
    addresses.map((address) => ({ address, family: isIP(address) }));

test("no form of a private IPv4 address is public", async () => {
  await fc.assert(fc.property(blockedIpv4, (bytes) => !getAddressForms(bytes).some(isPublicAddress)));
});

test("private IPv6 addresses, and text that is no address, are not public", () => {
  const ipv6 = [
    "::",
    "::1",
    "::8.8.8.8",
    "::808:808",
    "fc00::1",
    "fd12::1",
    "fe80::1%eth0",
    "fec0::1",
    "ff02::1",
    "2001::1",
    "64:ff9b:1::1",
  ];
  expect([...ipv6, "", "example.com", "0x8.8.8.8", "134744072"].filter(isPublicAddress)).toEqual([]);
});

test("addresses adjacent to the blocked ranges are public, in every form", () => {
  for (const dotted of [
    "9.255.255.255",
    "11.0.0.0",
    "100.128.0.0",
    "172.32.0.0",
    "198.20.0.0",
    "223.255.255.255",
  ]) {
    expect(getAddressForms(Buffer.from(dotted.split(".").map(Number))).filter(isPublicAddress)).toHaveLength(
      5,
    );
  }
  expect(isPublicAddress("2a00:1450::1")).toBe(true);
});

test("loopback hosts are distinguished from similar names", () => {
  const loopback = ["localhost", "app.localhost", "127.0.0.9", "[::1]"];
  expect([...loopback, "localhost.example", "127.example", "10.0.0.1"].filter(isLoopbackHost)).toEqual(
    loopback,
  );
});

test("one private address among a name's addresses refuses it, without disclosing the address", async () => {
  const guard = createGuard({ resolve: createResolver("11.0.0.1", "10.0.0.7") });
  const error = await guard.pinUrl("https://depot.test/eta?key=abc").catch((error) => error);
  expect(error.code).toBe("ADDRESS_REFUSED");
  expect(error.message).toContain("--trust-origin https://depot.test");
  expect(error.message).not.toMatch(/10\.0|abc/);
});

test.each([
  "https://0x7f.1",
  "https://2130706433",
  "https://[::ffff:127.0.0.1]",
  "http://depot.test",
  "ws://depot.test",
  "file:///notes.txt",
])("%s is refused", async (url) => {
  const guard = createGuard({ resolve: createResolver("11.0.0.1") });
  await expect(guard.pinUrl(url)).rejects.toMatchObject({ code: "ADDRESS_REFUSED" });
});

test("a pin keeps the addresses that were checked", async () => {
  const resolvers = [createResolver("11.0.0.1"), createResolver("127.0.0.1")];
  const pin = await createGuard({ resolve: () => resolvers.shift()?.() }).pinUrl("wss://depot.test");
  const addresses = await new Promise((resolve) =>
    pin.lookup(pin.host, { all: true }, (_error, allAddresses) => resolve(allAddresses)),
  );
  expect([pin.port, addresses]).toEqual([443, [{ address: "11.0.0.1", family: 4 }]]);
});

test("trust covers one origin, and a derived guard does not modify its parent", async () => {
  const guard = createGuard({
    trustedOrigins: ["http://Depot.test:8080/"],
    resolve: createResolver("10.0.0.7"),
  });
  await expect(guard.pinUrl("ws://depot.test:8080/live")).resolves.toMatchObject({ port: 8080 });
  await expect(
    guard.withTrustedOrigins(["http://depot.test:8081"]).pinUrl("http://depot.test:8081"),
  ).resolves.toBeDefined();
  await expect(guard.pinUrl("http://depot.test:8081")).rejects.toThrow("--trust-origin");
  await expect(guard.pinUrl("https://depot.test:8080")).rejects.toThrow("--trust-origin");
});

test.each(["localhost:3001", "https://*.example.com", "ftp://depot.test", ""])(
  "%j is not an origin",
  (text) => {
    expect(() => parseOrigin(text)).toThrow("as in http://localhost:3001");
  },
);
