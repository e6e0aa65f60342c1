// A frame that may run no scripts runs no timers either, not even this world's. Posted tasks do run.
if (matchMedia("(scripting: none)").matches) {
  Object.assign(globalThis, {
    /** @type {(run: () => void, ms?: number) => AbortController} */
    setTimeout: (run, ms = 0) => {
      const timer = new AbortController();
      scheduler.postTask(run, { delay: Math.max(0, Math.round(ms)), signal: timer.signal }).catch(() => {});
      return timer;
    },
    /** @type {(timer?: AbortController) => void} */
    clearTimeout: (timer) => timer?.abort(),
  });
}
