// Parts of a page that follow what is being typed.

const PAUSE = 250;

// Gives a function that refills the part, and resolves to whether it did: a later call supersedes it.
function refiller(part, request) {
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
function onTyped(element, listener) {
  element.addEventListener("input", (event) => event.isComposing || listener(event));
  element.addEventListener("compositionend", listener);
}

// Type-ahead for sources, authors, categories and tags. What is ticked stays while the offers change.

function enliven(picker) {
  const [field, ticked, offered] = ["[type=search]", ".ticked", ".offered"].map((each) => picker.querySelector(each));
  const rows = (root) => [...root.querySelectorAll("li")];
  const isTicked = (row) => row.querySelector(":checked");
  const isKnown = (row) => row.querySelector(".figure");
  const exactly = (typed) => shown.find((row) => row.dataset.name === typed && isKnown(row));
  const menu = picker.closest("details");
  field.removeAttribute("name");

  const refill = refiller(offered, () => {
    const address = new URL(picker.dataset.offers, location.href);
    address.searchParams.set("typed", field.value);
    return address;
  });
  // Rows can be ticked while an answer is on its way, so they are known before it replaces them.
  let shown = [];
  async function offer(pause) {
    if (!(await refill(pause))) return false;
    ticked.replaceChildren(...new Set([...rows(ticked), ...shown].filter(isTicked)));
    const kept = new Set(rows(ticked).map((row) => row.dataset.name));
    shown = rows(offered);
    for (const row of shown) if (kept.has(row.dataset.name)) row.remove();
    return true;
  }

  onTyped(field, () => offer());
  field.addEventListener("focus", () => shown.length || offer(0));
  menu?.addEventListener("toggle", () => {
    if (!menu.open) return;
    // On a phone, the keyboard would cover the list.
    if (matchMedia("(hover: hover)").matches) field.focus();
    if (!shown.length) offer(0);
  });

  // A name is chosen or excluded, never both.
  picker.addEventListener("input", ({ target }) => {
    if (!target.checked) return;
    for (const box of target.closest("li").querySelectorAll("input")) box.checked = box === target;
  });

  // Enter takes the name as typed, or the commonest that holds it, or else each of a list. On an empty field it applies a menu.
  field.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    const typed = field.value.trim();
    if (typed || !menu) event.preventDefault();
    if (!typed || !(await offer(0))) return;
    const best = exactly(typed) ?? shown.find(isKnown);
    for (const row of best ? [best] : shown) if (row.isConnected) row.querySelector("input").click();
    field.value = "";
    offer(0);
  });

  // What was typed, with nothing ticked for it, is not dropped: it goes as a known name, or as a list.
  field.form.addEventListener("submit", () => {
    const isSettled = shown.some((row) => isTicked(row) || (!row.isConnected && isKnown(row)));
    field.name = isSettled ? "" : `${exactly(field.value) ? "" : "typed_"}${picker.dataset.label}`;
  });
}

document.querySelectorAll(".picker").forEach(enliven);

// A monitor's or a subject's form shows what it would find.

function preview(part) {
  const form = part.closest("form");
  const body = () => new URLSearchParams(new FormData(form));
  const refill = refiller(part, () => new Request(part.dataset.source, { method: "POST", body: body() }));
  async function show(pause, wasTicked) {
    if (!(await refill(pause))) return;
    for (const offers of form.querySelectorAll(".offers")) renewOffers(offers, part, wasTicked);
  }
  onTyped(form, ({ target }) => {
    const offers = target.closest(".offers");
    if (offers) takeOffer(form.elements[offers.dataset.offers], target);
    if (!target.matches("[data-unpreviewed], [type=search]")) show(500, Boolean(offers));
  });
  // After the back button too, when the browser has put the fields' text back.
  addEventListener("pageshow", () => show(0));
}

// An offer that is ticked goes into its field, which alone is saved.
function takeOffer(field, { value, checked }) {
  const others = field.value.split("、").filter((each) => each.trim() && each.trim() !== value);
  field.value = [...others, ...(checked ? [value] : [])].join("、");
}

// After a tick, the offers stay where they are for the next one, and new ones follow them.
function renewOffers(offers, part, wasTicked) {
  const valueOf = (label) => label.querySelector("input").value;
  const kept = wasTicked ? [...offers.children].map(valueOf) : [];
  const fresh = part.querySelector(`[data-offered=${offers.dataset.offers}]`)?.content.children ?? [];
  if (!wasTicked) offers.replaceChildren();
  offers.append(...[...fresh].filter((label) => !kept.includes(valueOf(label))));
}

document.querySelectorAll("#preview").forEach(preview);
