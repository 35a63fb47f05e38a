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

  // Enter takes the name as typed, or else the commonest that holds it. On an empty field it applies a menu.
  field.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    const typed = field.value.trim();
    if (typed || !menu) event.preventDefault();
    if (!typed || !(await offer(0))) return;
    const best = shown.find((row) => row.dataset.name === typed && row.querySelector(".figure")) ?? shown[0];
    if (best?.isConnected) best.querySelector("input").click();
    field.value = "";
    offer(0);
  });

  // A name that was typed, with nothing ticked for it, is sent as it stands and not dropped.
  field.form.addEventListener("submit", () => {
    const isSettled = shown.some((row) => isTicked(row) || !row.isConnected);
    field.name = isSettled ? "" : picker.dataset.label;
  });
}

document.querySelectorAll(".picker").forEach(enliven);

// A monitor's form shows what it would find.

function preview(part) {
  const form = part.closest("form");
  const body = () => new URLSearchParams(new FormData(form));
  const refill = refiller(part, () => new Request(part.dataset.source, { method: "POST", body: body() }));
  onTyped(form, ({ target }) => target.matches("[name=name], [type=search]") || refill(500));
  // After the back button too, when the browser has put the fields' text back.
  addEventListener("pageshow", () => refill(0));
}

document.querySelectorAll("#preview").forEach(preview);
