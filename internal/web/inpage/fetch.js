/**
 * Makes a request as the page would, and reads at most maxBytes of the answer.
 * Bodies go both ways in base64. A request that fails gives `failure`.
 * @param {{url: string, method: string, headers: Record<string, string>, body: string, seconds: number, maxBytes: number}} request
 */
async function fetchAsPage({ url, method, headers, body, seconds, maxBytes }) {
  const address = URL.parse(url, document.baseURI);
  const facts = { url: address?.href ?? url, origin: self.origin, crossOrigin: address?.origin !== self.origin };
  try {
    const response = await fetch(url, {
      method,
      headers,
      body: body ? Uint8Array.from(atob(body), (c) => c.charCodeAt(0)) : undefined,
      credentials: "include",
      signal: AbortSignal.timeout(Math.min(seconds * 1000, 2 ** 31 - 1)),
    });
    const chunks = [];
    const stream = response.body?.getReader();
    for (let size = 0, part = await stream?.read(); part && !part.done; part = await stream?.read()) {
      size += part.value.length;
      if (size > maxBytes) {
        await stream?.cancel();
        return { ...facts, failure: "TooLarge" };
      }
      chunks.push(part.value);
    }
    const file = new FileReader();
    file.readAsDataURL(new Blob(chunks));
    await new Promise((resolve, reject) => Object.assign(file, { onload: resolve, onerror: () => reject(file.error) }));
    const data = String(file.result).split(",")[1] ?? "";
    return { ...facts, url: response.url, status: response.status, headers: [...response.headers], body: data };
  } catch (error) {
    const { name, message } = /** @type {Error} */ (error);
    return { ...facts, failure: name, message };
  }
}
