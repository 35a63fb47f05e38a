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

// A list may show other copies of the story that was corrected.
async function refreshCopies(menu) {
  for (const other of document.querySelectorAll(`.tone-menu[data-story="${menu.dataset.story}"]`)) {
    if (other === menu) continue;
    const response = await fetch(other.querySelector("[data-load]").dataset.load);
    if (response.ok) show(elementOf(await response.text()), other);
  }
}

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
  if (menu && form.className === "for-story") refreshCopies(menu);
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
