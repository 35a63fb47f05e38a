// A part of a page that follows what is being typed.

const PAUSE = 250;

// Gives a function that refills the part, and resolves to whether it did: a later call supersedes it.
export function refiller(part, request) {
  let latest;
  return async (pause = PAUSE) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    part.setAttribute("aria-busy", "true");
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      part.innerHTML = await (await fetch(request(), { signal })).text();
    } catch {
      if (signal.aborted) return false;
      part.textContent = document.body.dataset.offline;
    }
    part.removeAttribute("aria-busy");
    return true;
  };
}

// Pinyin that is still being composed is not text yet.
export function onTyped(element, listener) {
  element.addEventListener("input", (event) => event.isComposing || listener(event));
  element.addEventListener("compositionend", listener);
}
