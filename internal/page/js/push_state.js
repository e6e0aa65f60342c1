/**
 * Moves a single-page application to url. It runs in the page's own world,
 * where routers have wrapped history.pushState or wait for popstate.
 * @param {string} url
 */
async function pushRoute(url) {
  const router = /** @type {any} */ (window).next?.router;
  if (typeof router?.push === "function") return void (await router.push(url));
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate", { state: null }));
}
