/** Methods that run in the background and return a promise, by interface name. */
const ASYNC_METHODS: Record<string, string[]> = {
  BaseAudioContext: ["decodeAudioData"],
  Blob: ["arrayBuffer", "bytes", "text"],
  Cache: ["keys", "match", "matchAll", "put"],
  CacheStorage: ["match", "open"],
  FontFace: ["load"],
  HTMLImageElement: ["decode"],
  OfflineAudioContext: ["startRendering"],
  OffscreenCanvas: ["convertToBlob"],
  ReadableStream: ["pipeTo"],
  ReadableStreamDefaultReader: ["read"],
  Response: ["arrayBuffer", "blob", "bytes", "formData", "json", "text"],
  Scheduler: ["postTask", "yield"],
  StorageManager: ["estimate", "getDirectory"],
  SubtleCrypto: ["decrypt", "deriveBits", "deriveKey", "digest", "encrypt", "generateKey", "sign", "verify"],
};

const FILE_READER_METHODS = ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"];

const getPrototype = (name: string): object => Reflect.get(window, name)?.prototype ?? {};

/**
 * Tracks work that is neither a timer nor a request, and returns a function that tests whether any is pending.
 * Advancing the clock during such work would fire the widget's own timeout for it.
 */
export function watchBackgroundWork(): () => boolean {
  const pendingWork = new Set<unknown>();
  // A reader may restart in its own event handler, so `readyState` is more reliable than its events.
  const readers = new Set<FileReader>();

  /** Wraps `owner[name]`, so that its caller receives `transformResult` of the return value. */
  function wrapMethod<Value>(
    owner: object,
    name: string,
    transformResult: (value: Value, self: EventTarget) => unknown,
  ): void {
    const method = Reflect.get(owner, name);
    if (typeof method !== "function") return;
    const apply = (_: unknown, self: EventTarget, args: unknown[]) =>
      transformResult(Reflect.apply(method, self, args), self);
    Reflect.set(owner, name, new Proxy(method, { apply }));
  }

  // The caller gets the derived promise, so a rejection that it ignores is still unhandled.
  function trackPromise(promise: Promise<unknown>): Promise<unknown> {
    pendingWork.add(promise);
    return promise.finally(() => pendingWork.delete(promise));
  }

  const trackUntilEvent =
    (...types: string[]) =>
    (target: EventTarget) => {
      pendingWork.add(target);
      for (const type of types) target.addEventListener(type, () => pendingWork.delete(target));
      return target;
    };

  for (const [name, methods] of Object.entries(ASYNC_METHODS)) {
    for (const method of methods) wrapMethod(getPrototype(name), method, trackPromise);
  }
  wrapMethod(window, "createImageBitmap", trackPromise);
  wrapMethod(IDBFactory.prototype, "open", trackUntilEvent("success", "error", "blocked"));
  wrapMethod(IDBDatabase.prototype, "transaction", trackUntilEvent("complete", "abort"));
  for (const read of FILE_READER_METHODS) {
    wrapMethod(FileReader.prototype, read, (_, reader) => void readers.add(reader as FileReader));
  }

  const { toBlob } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.toBlob = function (callback, ...options) {
    const finish: BlobCallback = (blob) => pendingWork.delete(finish) && callback(blob);
    toBlob.call(this, finish, ...options);
    pendingWork.add(finish);
  };

  const { requestIdleCallback, cancelIdleCallback } = window;
  window.requestIdleCallback = (callback, options) => {
    const id = requestIdleCallback((deadline) => pendingWork.delete(id) && callback(deadline), options);
    pendingWork.add(id);
    return id;
  };
  window.cancelIdleCallback = (id) => pendingWork.delete(id) && cancelIdleCallback(id);

  return () => {
    for (const reader of readers) if (reader.readyState !== reader.LOADING) readers.delete(reader);
    return pendingWork.size + readers.size > 0;
  };
}

// A widget may shadow `MessageChannel` with its own global variable.
const { MessageChannel: Channel } = window;

const MAX_DRAIN_ROUNDS = 4;

/**
 * Schedulers such as React's split long work into tasks by posting messages to themselves. Returns a function that
 * waits for the queued messages, and resolves to whether the queue is then empty.
 */
export function watchMessages(): () => Promise<boolean> {
  const { postMessage } = MessagePort.prototype;
  let postedCount = 0;
  MessagePort.prototype.postMessage = new Proxy(postMessage, {
    apply(post, port, args) {
      postedCount++;
      return Reflect.apply(post, port, args);
    },
  });
  addEventListener("message", ({ source }) => source === window && postedCount++);

  /** Messages are dispatched in order, so a marker message arrives after all that are queued. */
  function waitForMarker(): Promise<unknown> {
    const { port1, port2 } = new Channel();
    postMessage.call(port2, null);
    return new Promise((resolve) => {
      port1.onmessage = resolve;
    }).then(() => port1.close());
  }

  return async () => {
    for (let round = 0; round < MAX_DRAIN_ROUNDS; round++) {
      const previousCount = postedCount;
      await waitForMarker();
      if (postedCount === previousCount) return true;
    }
    return false;
  };
}
