/**
 * Returns the document's Web Vitals, from the entries that the browser has buffered.
 * @typedef {PerformanceEntry & {value: number, hadRecentInput: boolean, interactionId: number, element: Element | null}} VitalEntry
 */
async function measureVitals() {
  /** @param {string} type */
  const buffered = (type) => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type, buffered: true });
    const entries = /** @type {VitalEntry[]} */ (observer.takeRecords());
    observer.disconnect();
    return entries;
  };
  /** @param {number | undefined} time */
  const rounded = (time) => (time ? Math.round(time * 10) / 10 : null);

  // A paint is entered once it is on the screen, a few frames after it was drawn.
  await new Promise((painted) => {
    new PerformanceObserver((_, observer) => {
      observer.disconnect();
      setTimeout(painted, 50);
    }).observe({ type: "largest-contentful-paint", buffered: true });
    setTimeout(painted, 1000);
  });

  // CLS is the worst burst of shifts: under a second apart, and five seconds in all.
  let cls = 0, burst = 0, first = 0, last = -Infinity;
  for (const shift of buffered("layout-shift").filter((entry) => !entry.hadRecentInput)) {
    if (shift.startTime - last >= 1000 || shift.startTime - first >= 5000) [burst, first] = [0, shift.startTime];
    last = shift.startTime;
    cls = Math.max(cls, (burst += shift.value));
  }

  const navigation = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  const largest = buffered("largest-contentful-paint").at(-1);
  const interactions = [...buffered("first-input"), ...buffered("event").filter((entry) => entry.interactionId)];
  const element = largest?.element;
  return {
    url: location.href,
    ttfb: rounded(navigation?.responseStart),
    fcp: rounded(performance.getEntriesByName("first-contentful-paint")[0]?.startTime),
    lcp: rounded(largest?.startTime),
    lcp_element: element ? element.localName + (element.id ? `#${element.id}` : "") : null,
    cls: Math.round(cls * 1e4) / 1e4,
    inp: interactions.length ? Math.max(...interactions.map((entry) => entry.duration)) : null,
    load: rounded(navigation?.loadEventEnd),
  };
}
