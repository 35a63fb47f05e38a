// The import page: choose or drop a file, preview it, and follow its import.

const form = document.getElementById("import");
const input = form.elements.file;
const outcome = document.getElementById("outcome");
let request = null;
let importing = false;

function say(message) {
  const notice = document.createElement("p");
  Object.assign(notice, { className: "notice bad", textContent: message });
  outcome.prepend(notice);
}

// fetch cannot tell how much has been uploaded.
function post(path) {
  request?.abort();
  request = new XMLHttpRequest();
  const fields = new FormData(form);
  const bar = document.createElement("progress");
  bar.setAttribute("aria-label", form.dataset.uploading);
  outcome.prepend(bar);
  request.upload.addEventListener("progress", (event) => (bar.value = event.loaded / event.total));
  request.addEventListener("error", () => say(document.body.dataset.offline));
  request.addEventListener("loadend", () => bar.remove());
  request.open("POST", path);
  request.send(fields);
  return request;
}

function preview() {
  const [file] = input.files;
  if (!file) return;
  if (file.size > form.dataset.maxBytes) return say(form.dataset.tooLarge);
  post("/import/preview").addEventListener("load", ({ target }) => {
    const selects = () => [...outcome.querySelectorAll("select")];
    const focused = selects().indexOf(document.activeElement);
    outcome.innerHTML = target.responseText;
    selects()[focused]?.focus();
  });
}

function takeFile() {
  if (!input.files.length) return;
  document.getElementById("file-name").textContent = input.files[0].name;
  outcome.replaceChildren();
  preview();
}

function showLatestStatus({ target }) {
  if (target.status !== 200) outcome.innerHTML = target.responseText;
  else {
    const line = target.responseText.split("\n").at(-2);
    if (line) outcome.innerHTML = JSON.parse(line);
  }
}

function setImporting(now) {
  importing = now;
  for (const control of form.elements) control.disabled = now;
}

form.addEventListener("change", (event) => (event.target === input ? takeFile() : preview()));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const run = post("/import/run");
  setImporting(true);
  scrollTo(0, 0);
  run.addEventListener("progress", showLatestStatus);
  run.addEventListener("load", showLatestStatus);
  run.addEventListener("loadend", () => {
    setImporting(false);
    input.value = ""; // So that the same file, once mended, can be chosen again.
    if (run.status === 200 && !outcome.querySelector("[data-ended]")) say(form.dataset.brokenOff);
  });
});

// Enter in an option previews again; only the button imports.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input:not([type=file])")) return;
  event.preventDefault();
  preview();
});

outcome.addEventListener("click", ({ target }) => {
  if (!target.dataset.rejects) return;
  const href = URL.createObjectURL(new Blob([target.dataset.rejects]));
  Object.assign(document.createElement("a"), { href, download: "import.rejects.jsonl" }).click();
});

for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    event.preventDefault();
    form.classList.toggle("dragging", kind === "dragover");
    if (kind !== "drop" || importing || !event.dataTransfer.files.length) return;
    input.files = event.dataTransfer.files;
    takeFile();
  });
}
