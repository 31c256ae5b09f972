export interface Clock {
  /** Milliseconds until the next timer is due. */
  getNextTimerDelay(): number | undefined;
  isAnimating(): boolean;
  /** Advances the clock by `ms`. Timers keep their order, and `Date` and `performance.now()` stay consistent. */
  advance(ms: number): void;
  /** While paused, no timer and no animation frame callback fires. */
  setPaused(shouldPause: boolean): void;
  /** Resolves after the next frame's layout, or after 250 ms if the browser renders no frame. */
  waitForFrame(): Promise<void>;
}

interface Timer {
  dueTime: number;
  handle: number;
  fire(): void;
}

function shiftClocks(getOffsetMs: () => number): void {
  const realNow = performance.now.bind(performance);
  const realDateNow = Date.now;
  performance.now = () => realNow() + getOffsetMs();
  Date.now = () => realDateNow() + Math.round(getOffsetMs());
  window.Date = new Proxy(Date, {
    construct: (date, args, target) => Reflect.construct(date, args.length > 0 ? args : [date.now()], target),
  });
  Date.prototype.constructor = Date;
}

/** Replaces the widget's timer functions, so that the checker can list pending timers and skip their delays. */
export function installClock(): Clock {
  const { setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame } = window as Window;
  const timers = new Map<number, Timer>();
  const frames = new Map<number, () => void>();
  let offsetMs = 0;
  let isPaused = false;
  shiftClocks(() => offsetMs);
  const now = performance.now;

  function armTimer(timer: Timer, delay = timer.dueTime - now()): void {
    clearTimeout(timer.handle);
    if (!isPaused) timer.handle = setTimeout(timer.fire, Math.ceil(delay));
  }

  function armAllTimers(): void {
    const start = now();
    for (const timer of [...timers.values()].sort((a, b) => a.dueTime - b.dueTime))
      armTimer(timer, timer.dueTime - start);
  }

  function scheduleTimer(
    isInterval: boolean,
    handler: TimerHandler,
    timeout?: number,
    ...args: unknown[]
  ): number {
    // A string handler goes to the native function, so that the CSP blocks it.
    if (typeof handler !== "function") return setTimeout(handler, timeout);
    const delay = Math.max(0, Number(timeout) | 0);
    const fire = () => {
      if (isInterval) armTimer(Object.assign(timer, { dueTime: now() + delay }), delay);
      else timers.delete(id);
      handler.apply(window, args);
    };
    const id = setTimeout(fire, isPaused ? 2 ** 30 : delay);
    const timer: Timer = { dueTime: now() + delay, handle: id, fire };
    timers.set(id, timer);
    return id;
  }

  function cancelTimer(id: unknown): void {
    clearTimeout(timers.get(Number(id))?.handle);
    timers.delete(Number(id));
  }

  Object.assign(window, {
    setTimeout: scheduleTimer.bind(null, false),
    setInterval: scheduleTimer.bind(null, true),
    clearTimeout: cancelTimer,
    clearInterval: cancelTimer,
    requestAnimationFrame(callback: FrameRequestCallback) {
      let handle = requestAnimationFrame(function draw(time) {
        if (isPaused) handle = requestAnimationFrame(draw);
        else if (frames.delete(id)) callback(time + offsetMs);
      });
      const id = handle;
      frames.set(id, () => cancelAnimationFrame(handle));
      return id;
    },
    cancelAnimationFrame(id: number) {
      frames.get(id)?.();
      frames.delete(id);
    },
  });

  return {
    getNextTimerDelay() {
      const earliestDueTime = [...timers.values()].reduce(
        (first, { dueTime }) => Math.min(first, dueTime),
        Infinity,
      );
      return timers.size > 0 ? earliestDueTime - now() : undefined;
    },
    isAnimating: () => frames.size > 0,
    advance(ms) {
      offsetMs += ms;
      armAllTimers();
    },
    setPaused(shouldPause) {
      if (shouldPause === isPaused) return;
      isPaused = shouldPause;
      armAllTimers();
    },
    waitForFrame: () =>
      new Promise((resolve) => {
        const timeout = setTimeout(resolve, 250);
        requestAnimationFrame(() => {
          clearTimeout(timeout);
          setTimeout(resolve);
        });
      }),
  };
}
