// Corrects a tone in place, so that a list keeps its order and its scroll position.

function elementOf(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

function show(fresh, holder) {
  holder.querySelector("summary .tone-mark")?.replaceWith(fresh.querySelector(".tone-mark").cloneNode(true));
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

async function correct(panel, form, tone) {
  const menu = panel.closest(".tone-menu");
  const body = new URLSearchParams({ tone });
  const response = await fetch(`/parts${form.getAttribute("action")}`, { method: "POST", body });
  const answer = elementOf(await response.text());
  if (!response.ok) return panel.querySelector(".tone-problem").replaceChildren(answer);
  const hadFocus = panel.contains(document.activeElement);
  show(answer, menu ?? panel.parentElement);
  const button = tone ? `[value="${tone}"]` : ".button";
  if (hadFocus) answer.querySelector(`form.${form.className} ${button}`).focus();
  sessionStorage.setItem(keyOf(answer), "yes");
  // A list may show other copies of the story.
  refresh(menus().filter((other) => other !== menu && keyOf(other) === keyOf(answer)));
}

document.addEventListener("submit", async (event) => {
  const panel = event.target.closest(".tone-panel");
  if (!panel) return;
  event.preventDefault();
  if (panel.hasAttribute("aria-busy")) return;
  panel.setAttribute("aria-busy", "true");
  try {
    await correct(panel, event.target, event.submitter.value);
  } catch {
    panel.querySelector(".tone-problem").textContent = document.body.dataset.offline;
  }
  panel.removeAttribute("aria-busy");
});
