// A subscription that is about to be polled shows the outcome without a reload.

const PAUSE = 2000;
const AT_ONCE = 10;

async function refresh(row) {
  const response = await fetch(row.dataset.part).catch(() => null);
  if (response?.status === 404) return row.remove();
  const html = response?.ok && (await response.text());
  const isBeingEdited = row.querySelector("details[open]");
  if (html && !isBeingEdited && !html.includes("<h3 data-is-due")) row.innerHTML = html;
}

async function follow() {
  const due = [...document.querySelectorAll("[data-part]:has([data-is-due])")];
  const inView = due.filter((row) => row.getBoundingClientRect().bottom > 0);
  if (!document.hidden) await Promise.all(inView.slice(0, AT_ONCE).map(refresh));
  if (due.length) setTimeout(follow, PAUSE);
}

setTimeout(follow, PAUSE);

// The page may be the answer to a form. A reload must not send it again.
history.replaceState(null, "", `/sources${location.hash}`);
