// What every page shares. Pages are whole without it, except for the parts that load later.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Parts: the total, the overview, copies and recommendations never hold up their page.

const requests = new WeakMap();

// A later request for a part supersedes an earlier one.
async function load(part, source = part.dataset.load) {
  requests.get(part)?.abort();
  const { signal } = requests.set(part, new AbortController()).get(part);
  part.setAttribute("aria-busy", "true");
  let loaded = false;
  try {
    const response = await fetch(source, { signal });
    part.innerHTML = await response.text();
    loaded = response.ok;
  } catch {
    if (signal.aborted) return;
    part.textContent = document.body.dataset.offline;
  }
  followWork(part, source, signal);
  part.removeAttribute("aria-busy");
  for (const template of all("template[data-fills]", part)) {
    document.getElementById(template.dataset.fills)?.replaceChildren(template.content);
  }
  if (!loaded) {
    const retry = document.createElement("button");
    Object.assign(retry, { className: "button", textContent: document.body.dataset.retry });
    retry.addEventListener("click", () => load(part, source));
    part.append(retry);
  }
}

// A part that tells of work in progress is read again until that ends.
function followWork(part, source, signal) {
  if (part.querySelector("[data-unfinished]")) setTimeout(() => signal?.aborted || load(part, source), 2000);
}

// Figures that a correction or a flag outdates. One that came with its page has an address in `data-reload`.
for (const part of all("[data-reload]")) {
  const source = part.dataset.reload || part.dataset.load;
  followWork(part, source);
  document.addEventListener("corrected", () => load(part, source));
}

const inView = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) {
      if (!isIntersecting) continue;
      inView.unobserve(target);
      load(target);
    }
  },
  { rootMargin: "400px" },
);

for (const part of all("[data-load]")) {
  if ("atOnce" in part.dataset) load(part);
  else inView.observe(part);
}

// A long list goes on in the place of its button.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-more]")) return;
  target.disabled = true;
  target.parentElement.dataset.load = target.dataset.more;
  load(target.parentElement);
});

// Drawers open in place. Their links still lead to a whole page in a new tab.

for (const control of all("[data-opens]")) {
  const drawer = document.getElementById(control.dataset.opens);
  control.setAttribute("role", "button");
  control.setAttribute("aria-controls", drawer.id);
  control.setAttribute("aria-expanded", "false");
  const toggle = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    drawer.hidden = !drawer.hidden;
    control.setAttribute("aria-expanded", String(!drawer.hidden));
  };
  control.addEventListener("click", toggle);
  control.addEventListener("keydown", (event) => event.key === " " && toggle(event));
}

// On a phone, the filters are folded behind this button.
document.querySelector(".filters-button")?.addEventListener("click", ({ currentTarget: button }) => {
  button.ariaExpanded = button.ariaExpanded !== "true";
});

// Forms

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A double click posts once. This listener is the last, so a form that a script sends is left alone.
const posted = new Set();
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (posted.has(event.target)) return event.preventDefault();
  posted.add(event.target);
  // A decision may take long. Otherwise, a download or the stop button leaves the page in place.
  if (event.target.matches("[data-once]")) event.target.setAttribute("aria-busy", "true");
  else setTimeout(() => posted.delete(event.target), 10_000);
});
addEventListener("pageshow", () => {
  posted.forEach((form) => form.removeAttribute("aria-busy"));
  posted.clear();
});

// A look at a monitor and a view of an article are posted, so that a prefetch is neither.
for (const form of all("form[data-send-on-view]")) {
  const send = () => fetch(form.action, { method: "POST", redirect: "manual", keepalive: true });
  if (document.hidden) document.addEventListener("visibilitychange", send, { once: true });
  else send();
}

// After the back button, the controls say what the address says.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  if (document.querySelector("[data-always-fresh]")) location.reload();
  all("form[action='/search']").forEach((form) => form.reset());
  closeMenus();
});

// Menus and keys

function closeMenus(except) {
  for (const menu of all("details.menu[open]")) menu.open = menu.contains(except ?? null);
}

// Wherever its button has wrapped to, an open menu stays within the window.
function fitMenus() {
  const margin = 12;
  for (const popup of all("details.menu[open] > .popup")) {
    popup.style.translate = "";
    const { left, right } = popup.getBoundingClientRect();
    const shift = Math.max(margin - left, Math.min(0, document.documentElement.clientWidth - margin - right));
    popup.style.translate = `${shift}px`;
  }
}

document.addEventListener("toggle", fitMenus, true);
addEventListener("resize", fitMenus);
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("focusin", (event) => closeMenus(event.target));

function step(links, by) {
  const within = (link) => (link.closest("li") ?? link).contains(document.activeElement);
  links[Math.max(0, links.findIndex(within) + by)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") {
    target.closest("details.menu")?.querySelector("summary").focus();
    closeMenus();
  }
  if (target.closest("input, textarea, select")) return;
  const box = document.querySelector(".search-box input");
  if (key === "/" && box) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (key === "j" || key === "k") {
    step(all("[data-step]"), key === "j" ? 1 : -1);
  } else if ((key === "ArrowRight" || key === "ArrowLeft") && target.closest(".chart")) {
    step(all("a", target.closest(".chart")), key === "ArrowRight" ? 1 : -1);
  }
});

// A page that met a dead engine comes back with it.

async function awaitEngine(wasDown) {
  const isUp = await fetch("/healthz").then((response) => response.ok, () => false);
  if (!isUp) setTimeout(awaitEngine, 3000, true);
  else if (wasDown) location.reload();
}

if (document.querySelector("[data-await-engine]")) awaitEngine(false);
