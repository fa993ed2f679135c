// @ts-check
// The page is whole without this script, which only saves reloading it.
"use strict";

/** @type {number | undefined} */
let timer;
/** @type {number} */
let newest = 0;

/**
 * @param {number} milliseconds
 * @returns {void}
 */
function refreshIn(milliseconds) {
  window.clearTimeout(timer);
  timer = window.setTimeout(refresh, milliseconds);
}

/** @returns {void} */
function refreshLater() {
  refreshIn(document.getElementById("pending") ? 1000 : 5000);
}

/** @returns {Promise<void>} */
async function refresh() {
  // A person may be copying a command.
  if (document.hidden || String(window.getSelection()) !== "" && document.activeElement?.tagName !== "INPUT") {
    refreshLater();
    return;
  }
  const request = ++newest;
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const live = page.getElementById("live");
    offline.hidden = live !== null;
    if (live && request === newest) {
      document.getElementById("live")?.replaceWith(live);
      document.title = page.title;
    }
  } catch (failure) {
    offline.hidden = false;
  }
  refreshLater();
}

document.querySelector("input[type=search]")?.addEventListener("input", (/** @type {Event} */ event) => {
  const url = new URL(location.href);
  url.searchParams.set("q", /** @type {HTMLInputElement} */ (event.target).value);
  history.replaceState(null, "", url);
  refreshIn(200);
});
refreshLater();
