// Flags, notes and assigns a monitor's stories in place, one or a selection, by mouse or keyboard.

const bar = document.getElementById("triage");
const strips = () => [...document.querySelectorAll(".triage")];
const boxOf = (strip) => strip.querySelector("[name=ids]");
const selection = () => strips().filter((strip) => boxOf(strip).checked);
const FLAG_KEYS = { i: "important", h: "handled", e: "irrelevant" };
const FIELD_KEYS = { n: "note", a: "assignee" };

function select(chosen = selection()) {
  for (const strip of strips()) boxOf(strip).checked = chosen.includes(strip);
  const count = bar.querySelector(".selected");
  count.textContent = count.dataset.template.replace("#", chosen.length);
  bar.querySelector(".triage-problem").replaceChildren();
  bar.hidden = !chosen.length;
}

async function send(chosen, fields) {
  if (chosen.some((strip) => strip.ariaBusy)) return false;
  const body = new URLSearchParams(fields);
  for (const strip of chosen) {
    body.append("ids", boxOf(strip).value);
    strip.ariaBusy = "true";
  }
  const answer = document.createElement("template");
  let isSaved = false;
  try {
    const response = await fetch(bar.action, { method: "POST", body });
    answer.innerHTML = await response.text();
    isSaved = response.ok;
  } catch {
    answer.content.append(document.body.dataset.offline);
  }
  for (const strip of chosen) strip.ariaBusy = null;
  if (!isSaved) {
    select(chosen);
    bar.querySelector(".triage-problem").append(answer.content);
    return false;
  }
  const focused = chosen.find((strip) => [strip, bar].some((it) => it.contains(document.activeElement)));
  focused?.closest(".hit").querySelector("[data-step]").focus({ preventScroll: true });
  for (const strip of chosen) strip.replaceWith(answer.content.firstElementChild);
  select();
  return true;
}

// What is typed in the bar goes along with a flag, or it would be lost as the bar closes.
async function sendSelection(fields) {
  const { note, assignee } = bar.elements;
  const typed = { note: note.value, assignee: assignee.value };
  if (await send(selection(), { ...typed, ...fields })) note.value = assignee.value = "";
}

// The flag that a story already has is taken off.
function toggle(chosen, wanted) {
  const flag = chosen.every((strip) => strip.dataset.flag === wanted) ? "none" : wanted;
  const isSelection = chosen.length === selection().length && boxOf(chosen[0]).checked;
  return isSelection ? sendSelection({ flag }) : send(chosen, { flag });
}

function edit(chosen, field) {
  select(chosen);
  bar.elements[field].focus({ preventScroll: true });
}

function onClick({ target, detail }) {
  const strip = target.closest(".triage");
  const { sets, selects, edits } = target.dataset;
  if (detail > 1) return; // The second click of a double one would undo the first.
  if (sets) strip ? toggle([strip], sets) : sendSelection({ flag: sets });
  else if (selects) select(selects === "all" ? strips() : []);
  else if (edits !== undefined) edit([strip], "note");
}

function onKey(event) {
  const { key, target } = event;
  if (event.isComposing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") return select([]);
  if (target.closest("input:not([type=checkbox]), textarea, select")) return;
  const here = target.closest(".hit")?.querySelector(".triage");
  if (key === "x" && here) return boxOf(here).click();
  const chosen = selection().length ? selection() : [here].filter(Boolean);
  if (!chosen.length || !(key in FLAG_KEYS || key in FIELD_KEYS)) return;
  event.preventDefault();
  if (key in FLAG_KEYS) toggle(chosen, FLAG_KEYS[key]);
  else edit(chosen, FIELD_KEYS[key]);
}

function onSubmit(event) {
  event.preventDefault();
  sendSelection(event.submitter?.name ? { unassign: true } : {});
}

if (bar) {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  document.addEventListener("change", ({ target }) => target.name === "ids" && select());
  bar.addEventListener("submit", onSubmit);
}
