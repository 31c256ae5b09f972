import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGracefulShutdown } from "../../../src/interfaces/http/graceful-shutdown.ts";
import { startHttpServer } from "../../support/mcp-app.ts";

test("a request that a proxy sends on a keep-alive connection just as the server stops is answered", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { server, port } = await startHttpServer((_request, response) => response.end("served"));
  const stop = createGracefulShutdown(server);
  const socket = connect(port, "127.0.0.1");
  const sendRequest = () => socket.write("GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
  sendRequest();
  await once(socket, "readable");
  socket.read();

  const stopped = stop();
  sendRequest();
  expect(await text(socket)).toMatch(/Connection: close.*served$/s);
  await stopped;
});
