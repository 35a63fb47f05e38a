// Flags, notes and assigns a monitor's stories in place, one or a selection, by mouse or keyboard.

const bar = document.getElementById("triage");
const strips = () => [...document.querySelectorAll(".triage")];
const boxOf = (strip) => strip.querySelector("[name=ids]");
const selection = () => strips().filter((strip) => boxOf(strip).checked);
const FLAG_KEYS = { i: "important", h: "handled", e: "irrelevant" };
const FIELD_KEYS = { n: "note", a: "assignee" };
const OPEN_EDITOR = ".noted form:not([hidden])";
const typed = () => ({ note: bar.elements.note.value, assignee: bar.elements.assignee.value });
const discardTyped = () => (bar.elements.note.value = bar.elements.assignee.value = "");
let selectedIds = [];
let lastSent = "";

function select(chosen = selection()) {
  // What is typed in the bar is for the stories that were selected, and never for the next.
  const ids = chosen.map((strip) => boxOf(strip).value);
  if (!ids.some((id) => selectedIds.includes(id))) discardTyped();
  selectedIds = ids;
  for (const strip of strips()) boxOf(strip).checked = chosen.includes(strip);
  const count = bar.querySelector(".selected");
  count.textContent = count.dataset.template.replace("#", chosen.length);
  bar.querySelector(".triage-problem").replaceChildren();
  bar.hidden = !chosen.length;
}

// The answer holds the stories' new strips, or else what went wrong.
async function post(address, body, chosen) {
  for (const strip of chosen) strip.ariaBusy = "true";
  const answer = document.createElement("template");
  let isSaved = false;
  try {
    const response = await fetch(address, { method: "POST", body });
    answer.innerHTML = await response.text();
    isSaved = response.ok;
  } catch {
    answer.content.append(document.body.dataset.offline);
  }
  for (const strip of chosen) strip.ariaBusy = null;
  return { isSaved, answer: answer.content };
}

// A note that is being edited stays as it is typed.
function renew(strip, fresh) {
  for (const form of strip.querySelectorAll(OPEN_EDITOR)) {
    const noted = form.parentElement;
    fresh.querySelector(`[data-note="${noted.dataset.note}"]`)?.replaceWith(noted);
  }
  strip.replaceWith(fresh);
}

const focusStory = (inside) => inside.closest(".hit").querySelector("[data-step]").focus({ preventScroll: true });

// A click during a story's save waits its turn. The story has a new strip by then.
const saves = new Map();

function inTurn(chosen, save) {
  const ids = chosen.map((strip) => boxOf(strip).value);
  const current = () => strips().filter((strip) => ids.includes(boxOf(strip).value));
  const saved = Promise.all(ids.map((id) => saves.get(id))).then((earlier) => save(current(), earlier.every(Boolean)));
  for (const id of ids) saves.set(id, saved);
  return saved;
}

// Only the flag tabs, and leaving out what is irrelevant, make the figures depend on flags.
function changesFigures(chosen, { flag }) {
  const asked = new URLSearchParams(location.search);
  const flags = [flag, ...chosen.map((strip) => strip.dataset.flag)];
  return asked.has("flag") || asked.has("assignee") || flags.includes("irrelevant");
}

async function send(chosen, fields) {
  const body = new URLSearchParams(fields);
  for (const strip of chosen) body.append("ids", boxOf(strip).value);
  const { isSaved, answer } = await post(bar.action, body, chosen);
  if (!isSaved) {
    select(selection().length ? selection() : chosen);
    bar.querySelector(".triage-problem").append(answer);
    return false;
  }
  const focused = chosen.find((strip) => [strip, bar].some((it) => it.contains(document.activeElement)));
  if (focused) focusStory(focused);
  for (const strip of chosen) renew(strip, answer.firstElementChild);
  select();
  if (changesFigures(chosen, fields)) document.dispatchEvent(new Event("corrected"));
  return true;
}

// What is typed in the bar goes along with a flag, or it would be lost as the bar closes.
async function sendSelection(fields) {
  const sent = typed();
  const isOnItsWay = selection().every((strip) => strip.ariaBusy) && JSON.stringify(sent) === lastSent;
  lastSent = JSON.stringify(sent);
  const isSaved = await inTurn(selection(), (chosen, wasSaved) => {
    if (!(isOnItsWay && wasSaved)) return send(chosen, { ...sent, ...fields });
    return !Object.keys(fields).length || send(chosen, fields);
  });
  if (isSaved && JSON.stringify(typed()) === JSON.stringify(sent)) discardTyped();
}

// The flag that a story already has is taken off.
function toggle(chosen, wanted) {
  const flag = chosen.every((strip) => strip.dataset.flag === wanted) ? "none" : wanted;
  const isSelection = chosen.length === selection().length && boxOf(chosen[0]).checked;
  return isSelection ? sendSelection({ flag }) : inTurn(chosen, (current) => send(current, { flag }));
}

function edit(chosen, field) {
  select(chosen);
  bar.elements[field].focus({ preventScroll: true });
}

function openEditor(form) {
  const { note } = form.elements;
  form.hidden = false;
  note.focus();
  note.selectionStart = note.value.length;
}

function closeEditor(form) {
  if (form.contains(document.activeElement)) focusStory(form);
  form.hidden = true;
  form.querySelector(".triage-problem").replaceChildren();
}

async function sendNote(strip, form, deletes) {
  if (form.hidden) return; // An earlier click has saved it.
  const path = `${bar.dataset.notes}/${form.parentElement.dataset.note}${deletes ? "/delete" : ""}`;
  const shown = new URLSearchParams({ id: boxOf(strip).value });
  const { isSaved, answer } = await post(`${path}?${shown}`, new URLSearchParams(new FormData(form)), [strip]);
  const merged = answer.querySelector("[data-merged]");
  if (merged) form.elements.note.value = merged.value;
  if (!isSaved) return form.querySelector(".triage-problem").replaceChildren(answer);
  closeEditor(form);
  boxOf(answer).checked = boxOf(strip).checked;
  renew(strip, answer.firstElementChild);
}

function onClick({ target, detail }) {
  const strip = target.closest(".triage");
  const { sets, selects, edits, editsNote } = target.dataset;
  if (detail > 1) return; // The second click of a double one would undo the first.
  if (sets) strip ? toggle([strip], sets) : sendSelection({ flag: sets });
  else if (selects) select(selects === "all" ? strips() : []);
  else if (edits !== undefined) edit([strip], "note");
  else if (editsNote !== undefined) openEditor(target.nextElementSibling);
}

function onKey(event) {
  const { key, target } = event;
  if (event.isComposing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const editor = target.closest(OPEN_EDITOR);
  if (key === "Escape") return editor ? editor.reset() : select([]);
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
  const { target, submitter, defaultPrevented: isDeclined } = event;
  if (target !== bar && !target.matches(OPEN_EDITOR)) return;
  event.preventDefault();
  if (target === bar) sendSelection(submitter?.name ? { unassign: true } : {});
  else if (!isDeclined) inTurn([target.closest(".triage")], ([strip]) => sendNote(strip, target, submitter?.name === "delete"));
}

if (bar) {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  document.addEventListener("change", ({ target }) => target.name === "ids" && select());
  document.addEventListener("submit", onSubmit);
  document.addEventListener("reset", ({ target }) => target.matches(OPEN_EDITOR) && closeEditor(target));
}
