// Does the benchmark's jobs with Playwright. Each line of standard input is
// [job, ...arguments] as JSON, and is answered with one line of JSON.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const [executablePath, ...args] = process.argv.slice(2);
let context, page;
const pool = [];

async function currentPage() {
  context ??= await (await chromium.launch({ executablePath, args })).newContext();
  return (page ??= await context.newPage());
}

/** Calls work(item, worker) on every item, from that many workers. */
async function inParallel(items, workers, work) {
  const results = [];
  let next = 0;
  await Promise.all(
    Array.from({ length: workers }, async (_, worker) => {
      for (let i = next++; i < items.length; i = next++) results[i] = await work(items[i], worker);
    }),
  );
  return results;
}

const jobs = {
  async open(url) {
    await (await currentPage()).goto(url);
    return "ok";
  },
  async form(url) {
    await jobs.open(url);
    await jobs.snapshot();
    await page.fill("#name", "Ada Lovelace");
    await page.fill("#email", "ada@example.com");
    await page.fill("#city", "London");
    await page.selectOption("#plan", "pro");
    await page.check("#terms");
    await page.click("#go");
    return page.locator("#receipt").innerText();
  },
  snapshot: () => page.ariaSnapshot({ mode: "ai" }),
  async screenshot(path) {
    await page.screenshot({ path });
    return "ok";
  },
  async gets(base, count, workers) {
    const urls = Array.from({ length: count }, (_, i) => base + i);
    const sizes = await inParallel(urls, workers, async (url) => (await (await fetch(url)).text()).length);
    return sizes.reduce((a, b) => a + b);
  },
  async batch(urls, tabs) {
    await currentPage();
    while (pool.length < tabs) pool.push(await context.newPage());
    return inParallel(urls, tabs, async (url, worker) => {
      await pool[worker].goto(url);
      return pool[worker].locator("#title").innerText();
    });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [job, ...rest] = JSON.parse(line);
  console.log(JSON.stringify(await jobs[job](...rest)));
}
await context?.browser().close();
