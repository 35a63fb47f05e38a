// Moving a briefing's items, and keeping the edits over a reload or a change of language.

const form = document.getElementById("draft");
const period = new URLSearchParams(location.search);
period.delete("lang");
const place = `briefing ${location.pathname}?${period}`;
const boxes = () => [...form.querySelectorAll("[name=keep]")];

function save() {
  const { title, summary } = form.elements;
  const items = boxes().map((box) => [box.id, box.checked]);
  sessionStorage.setItem(place, JSON.stringify({ title: title.value, summary: summary.value, items }));
}

function restore({ title, summary, items }) {
  form.elements.title.value = title;
  form.elements.summary.value = summary;
  // Items that have arrived since then come last.
  for (const [key, kept] of items.reverse()) {
    const box = document.getElementById(key);
    if (!box) continue;
    box.checked = kept;
    box.closest("ul").prepend(box.closest("li"));
  }
}

// The neighbour moves, so that the button keeps the focus.
function move(button) {
  const item = button.closest("li");
  if (button.dataset.move === "up") item.after(item.previousElementSibling ?? "");
  else item.before(item.nextElementSibling ?? "");
  button.scrollIntoView({ block: "nearest" });
  save();
}

if (form) {
  const saved = sessionStorage.getItem(place);
  if (saved) restore(JSON.parse(saved));
  form.addEventListener("input", save);
  form.addEventListener("click", (event) => {
    if (event.target.matches("[data-move]")) move(event.target);
    if (event.detail > 1 && event.target.closest("[name=to]")) event.preventDefault();
  });
  // One export may follow another at once, which the guard against double posts would refuse.
  form.addEventListener("submit", (event) => event.stopPropagation());
}
