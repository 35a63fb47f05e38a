// The crawler's side in the page. It runs before the page's own scripts.

(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  // Requests are counted and timers are held, so that nothing depends on the machine's speed.

  let requests = 0;
  let timers = [];
  let hasSettled = false;
  const [fetchNow, sendNow] = [fetch, XMLHttpRequest.prototype.send];
  const frame = () => new Promise((resolve) => requestAnimationFrame(resolve));

  window.setTimeout = (callback, delay = 0, ...rest) => timers.push({ delay, run: () => callback(...rest) });
  window.fetch = async (...asked) => {
    requests++;
    try {
      const response = await fetchNow(...asked);
      await response.clone().arrayBuffer();
      return response;
    } finally {
      requests--;
    }
  };
  XMLHttpRequest.prototype.send = function (body) {
    requests++;
    this.addEventListener("loadend", () => requests--);
    sendNow.call(this, body);
  };

  // Parts that wait to be scrolled to load at once.
  window.IntersectionObserver = class extends IntersectionObserver {
    constructor(callback) {
      super(callback, { rootMargin: "100000px" });
    }
  };

  function runTimers(longest) {
    const due = timers.filter(({ delay }) => delay <= longest);
    timers = timers.filter(({ delay }) => delay > longest);
    for (const { run } of due) queueMicrotask(run);
    return due.length;
  }

  // A page that polls would never rest, so long timers get one turn.
  async function settle() {
    while (document.readyState !== "complete") await frame();
    // Some parts are read only after a correction, wherever that was made.
    if (!hasSettled && all("[data-reload^='/']").length) document.dispatchEvent(new Event("corrected"));
    hasSettled = true;
    runTimers(Infinity);
    for (let calm = 0; calm < 2; calm = runTimers(999) || requests ? 0 : calm + 1) await frame();
  }

  // What is in a closed <details> counts as shown, since it is one click away.
  const isShown = (element) => !element || (getComputedStyle(element).display !== "none" && isShown(element.parentElement));
  const fieldsOf = (form) => [...(form?.elements ?? [])].filter((each) => each.matches("input, textarea") && isShown(each));

  // A control that opens something is known by what that holds.
  function describe(control) {
    const { form, type = "", name = "", value = "", dataset } = control;
    const details = control.matches("summary") ? control.parentElement : null;
    const opened = details ?? document.getElementById(control.getAttribute("aria-controls"));
    const inside = opened?.querySelector("[data-load], input:not([type=hidden])");
    const field = ["submit", "search"].includes(type) ? fieldsOf(form)[0] : inside;
    return {
      kind: [control.localName, type, details?.className.replace("chosen", "").trim(), field?.name || field?.type].filter(Boolean).join(" "),
      // `form.action` and `form.method` may be fields of that name.
      method: (form?.getAttribute("method") ?? "get").toUpperCase(),
      action: opened ? (inside?.dataset.load ?? "/") : (control.getAttribute("formaction") ?? form?.getAttribute("action")),
      values: ["checkbox", "radio"].includes(type) ? {} : { ...dataset, ...(name && { [name]: value }) },
      harms: control.matches(".danger, [data-confirm]"),
    };
  }

  let controls = [];

  async function look() {
    await settle();
    const pressable = "button, summary, [role=button], [type=checkbox], [type=radio], [type=file]:not(form *), form:not(:has(button)) [type=search]";
    controls = all(pressable).filter((each) => !each.disabled && isShown(each));
    const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
    const said = all("*").flatMap((each) => ["title", "placeholder", "aria-label", "alt", "data-confirm"].map((name) => each.getAttribute(name)));
    while (texts.nextNode()) if (!texts.currentNode.parentElement.closest("code, pre, style")) said.push(texts.currentNode.data);
    return {
      links: all("a[href]:not([href^='#'])").map((link) => new URL(link.getAttribute("href"), location.href).href),
      controls: controls.map(describe),
      said: said.filter(Boolean).join("\n"),
      markup: all("u").map((each) => each.parentElement.outerHTML.slice(0, 200)),
    };
  }

  // Uncovers a control, keeps its answer in this tab, and gives the empty fields that it would send.
  function approach(number) {
    const control = controls[number];
    const shown = control.matches("summary") ? control.parentElement : control;
    for (const details of all("details")) {
      if (details !== shown && details.contains(shown)) details.open = true;
      else if (details.matches(".menu")) details.open = false;
    }
    control.removeAttribute("formtarget");
    control.form?.removeAttribute("target");
    const sends = ["submit", "search"].includes(control.type) && !control.formNoValidate;
    return [control, ...(sends ? fieldsOf(control.form).filter((each) => !each.value && !each.disabled) : [])];
  }

  window.crawler = { look, approach };
})();
