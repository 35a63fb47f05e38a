// Moving and adding a draft's items, and making sure that no edit is lost unsaved.

const form = document.getElementById("draft");
const reminder = document.getElementById("unsaved");
reminder.hidden = !("unsaved" in form.dataset);

// The neighbour moves, so that the button keeps the focus.
function move(button) {
  const item = button.closest("li");
  if (button.dataset.move === "up") item.after(item.previousElementSibling ?? "");
  else item.before(item.nextElementSibling ?? "");
  button.scrollIntoView({ block: "nearest" });
}

// The key is made here, so that a form that arrives twice adds the item once.
function add(section) {
  const item = section.querySelector("template").content.firstElementChild.cloneNode(true);
  const key = [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");
  item.querySelector("[name=keep]").value = key;
  item.querySelector("[name=place]").value += key;
  section.querySelector("ul").append(item);
  item.querySelector("textarea").focus();
}

function stopAddingAtTheLimit() {
  const isFull = form.querySelectorAll("[name=place]").length >= Number(form.dataset.most);
  for (const button of form.querySelectorAll("[data-add]")) button.disabled = isFull;
}

form.addEventListener("input", () => (reminder.hidden = false));
form.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-move], [data-add]");
  if (!button) return;
  if (button.dataset.move) move(button);
  else add(button.closest("section"));
  reminder.hidden = false;
  stopAddingAtTheLimit();
});
form.addEventListener("submit", () => (reminder.hidden = true));
addEventListener("beforeunload", (event) => reminder.hidden || event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && reminder.hidden && location.assign(form.action));
stopAddingAtTheLimit();

// The draft was saved in order to be downloaded. A reload must not download it again.
const format = new URLSearchParams(location.search).get("download");
if (["docx", "html"].includes(format)) {
  history.replaceState(null, "", location.pathname);
  Object.assign(document.createElement("a"), { href: `/api${location.pathname}?format=${format}`, download: "" }).click();
}
