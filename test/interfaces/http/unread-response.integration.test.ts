import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGracefulShutdown } from "../../../src/interfaces/http/graceful-shutdown.ts";
import { startHttpServer } from "../../support/mcp-app.ts";

test("an unread response is destroyed within two minutes, and an in-flight call is not", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const { server, port, close } = await startHttpServer(({ url }, response) => {
    if (url === "/unread") response.end(Buffer.alloc(64 * 2 ** 20));
  });
  onTestFinished(() => {
    vi.useRealTimers();
    close();
  });
  createGracefulShutdown(server);

  async function sendRequest(path: string) {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    onTestFinished(() => void socket.destroy());
    socket.write(`GET ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n`);
    return (await once(server, "request"))[1];
  }
  const responses = [await sendRequest("/unread"), await sendRequest("/working")];
  const advanceMinuteAndListDestroyed = () =>
    vi.advanceTimersByTime(60_000) && responses.map(({ destroyed }) => destroyed);

  expect(advanceMinuteAndListDestroyed()).toEqual([false, false]);
  expect(advanceMinuteAndListDestroyed()).toEqual([true, false]);
});
