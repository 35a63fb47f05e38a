// Moving a briefing's items, and keeping the edits for as long as the tab is open.

const form = document.getElementById("draft");
const editorLink = document.querySelector(".segments a[href$='/briefing']");
const period = new URLSearchParams(location.search);
period.delete("lang");
// What was written belongs to the monitor, and the choice of items to one period.
const ofMonitor = `briefing ${editorLink.pathname}`;
const ofPeriod = `${ofMonitor}?${period}`;
const boxes = () => [...form.querySelectorAll("[name=keep]")];
const saved = (key) => JSON.parse(sessionStorage.getItem(key)) ?? {};

function save() {
  const { title, summary } = form.elements;
  const ownTitle = title.value === title.defaultValue ? null : title.value;
  const items = boxes().map((box) => [box.id, box.checked]);
  sessionStorage.setItem(ofMonitor, JSON.stringify({ title: ownTitle, summary: summary.value, period: `${period}` }));
  sessionStorage.setItem(ofPeriod, JSON.stringify({ items, issue: form.elements.issue.value }));
}

function restore() {
  const { title, summary = "" } = saved(ofMonitor);
  const { items = [], issue } = saved(ofPeriod);
  form.elements.issue.value = issue ?? form.elements.issue.defaultValue;
  form.elements.title.value = title ?? form.elements.title.defaultValue;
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

// From the schedules, the way back leads to the period that was last edited.
if (!editorLink.ariaCurrent) editorLink.search = saved(ofMonitor).period ?? "";

if (form) {
  restore();
  // The back button shows the page as it was left, with an older summary.
  addEventListener("pageshow", (event) => event.persisted && restore());
  form.addEventListener("input", save);
  form.addEventListener("click", (event) => {
    if (event.target.matches("[data-move]")) move(event.target);
    if (event.detail > 1 && event.target.closest("[name=to]")) event.preventDefault();
  });
  // One export may follow another at once, which the guard against double posts would refuse.
  form.addEventListener("submit", (event) => event.stopPropagation());
}
