// Corrects a tone or a mention in place, so that a list keeps its order and its scroll position.

function elementOf(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

function show(fresh, holder) {
  holder.querySelector("summary .verdict")?.replaceWith(fresh.querySelector(".verdict").cloneNode(true));
  holder.querySelector(".tone-panel")?.replaceWith(fresh);
}

async function refresh(menus) {
  for (const menu of menus) {
    const response = await fetch(menu.querySelector("[data-load]").dataset.load);
    if (response.ok) show(elementOf(await response.text()), menu);
  }
}

const menus = () => [...document.querySelectorAll(".tone-menu")];
const keyOf = (element) => `corrected ${element.dataset.story}`;

// A page from the history, or from a walk's snapshot, still has the tone from before a correction.
addEventListener("pageshow", () => refresh(menus().filter((menu) => sessionStorage.getItem(keyOf(menu)))));

// A panel that opens near the foot of the window comes into view, also as it grows.
const opened = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (contentRect.height && target.closest("[open]")) target.scrollIntoView({ block: "nearest" });
  }
});
for (const menu of menus()) opened.observe(menu.querySelector(".popup"));

async function correct(holder, form, body, value) {
  const [panel, menu] = [holder.querySelector(".tone-panel"), holder.closest(".tone-menu")];
  const response = await fetch(form.dataset.inPlace ?? form.action, { method: "POST", body });
  const answer = elementOf(await response.text());
  if (!response.ok) return panel.querySelector(".tone-problem").replaceChildren(answer);
  const hadFocus = panel.contains(document.activeElement);
  show(answer, holder);
  const buttons = [...answer.querySelectorAll(`form.${form.className} .button`)];
  if (hadFocus) (buttons.find((each) => each.value === value) ?? buttons[0]).focus();
  const key = keyOf(menu ?? answer);
  sessionStorage.setItem(key, "yes");
  document.dispatchEvent(new Event("corrected"));
  // A list may show other copies of the story.
  refresh(menus().filter((other) => other !== menu && keyOf(other) === key));
}

// The panel may have changed under the second click of a double one.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".tone-panel button")) event.preventDefault();
});

// A click during a save waits its turn. The panel is a new one by then, in the same holder.
const saves = new WeakMap();

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const panel = form.closest(".tone-panel");
  if (!panel) return;
  event.preventDefault();
  const holder = panel.closest(".tone-menu") ?? panel.parentElement;
  const body = new URLSearchParams([...new FormData(form), [submitter.name, submitter.value]]);
  const save = async () => {
    holder.querySelector(".tone-panel").ariaBusy = "true";
    try {
      await correct(holder, form, body, submitter.value);
    } catch {
      holder.querySelector(".tone-problem").textContent = document.body.dataset.offline;
    }
    holder.querySelector(".tone-panel").ariaBusy = null;
  };
  saves.set(holder, Promise.resolve(saves.get(holder)).then(save));
});
