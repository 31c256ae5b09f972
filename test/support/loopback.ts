import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** Starts an HTTP or HTTPS server on a free loopback port. It closes when the current test ends. */
export async function startLoopbackServer(
  handler: RequestListener,
  options: { tls?: object; port?: number } = {},
) {
  const server = options.tls ? createTlsServer(options.tls, handler) : createServer(handler);
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await close()));
  return { origin: `${options.tls ? "https" : "http"}://127.0.0.1:${port}`, port, seen, close };
}

function encodeDer(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

/** Generates a certificate for 127.0.0.1 and `hostname`, so that the repository contains no private key. */
export function createSelfSignedCertificate(hostname = "localhost"): { key: string; cert: string } {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const encodeSequence = (...parts: Buffer[]) => encodeDer(0x30, ...parts);
  const encodeHex = (tag: number, bytes: string) => encodeDer(tag, Buffer.from(bytes, "hex"));
  const encodeTime = (text: string) => encodeDer(0x17, Buffer.from(text));
  const ecdsaWithSha256 = encodeSequence(encodeHex(6, "2a8648ce3d040302"));
  const name = encodeSequence(
    encodeDer(0x31, encodeSequence(encodeHex(6, "550403"), encodeDer(0x0c, Buffer.from("loopback")))),
  );
  const altName = encodeSequence(
    encodeHex(6, "551d11"),
    encodeDer(4, encodeSequence(encodeHex(0x87, "7f000001"), encodeDer(0x82, Buffer.from(hostname)))),
  );
  const tbsCertificate = encodeSequence(
    encodeDer(0xa0, encodeHex(2, "02")),
    encodeHex(2, "01"),
    ecdsaWithSha256,
    name,
    encodeSequence(encodeTime("200101000000Z"), encodeTime("491231000000Z")),
    name,
    publicKey.export({ type: "spki", format: "der" }),
    encodeDer(0xa3, encodeSequence(altName)),
  );
  const certificate = encodeSequence(
    tbsCertificate,
    ecdsaWithSha256,
    encodeDer(3, Buffer.from([0]), sign("sha256", tbsCertificate, privateKey)),
  );
  return {
    key: String(privateKey.export({ type: "pkcs8", format: "pem" })),
    cert: `-----BEGIN CERTIFICATE-----\n${certificate.toString("base64").replace(/.{64}/g, "$&\n").trim()}\n-----END CERTIFICATE-----\n`,
  };
}
