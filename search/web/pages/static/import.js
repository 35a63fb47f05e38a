// The import page: a queue of files, each previewed, corrected and imported on its own.

const page = document.getElementById("import");
const picker = page.querySelector("[type=file]");
const importAll = document.getElementById("import-all");
const uploads = new Set();

// Runs its tasks one at a time, so that a dozen files do not all upload at once.
function lane() {
  let last = Promise.resolve();
  return (task) => (last = last.then(task).catch(reportError));
}
const [previews, imports] = [lane(), lane()];

class Upload {
  constructor(file) {
    this.file = file;
    this.form = document.getElementById("upload").content.firstElementChild.cloneNode(true);
    this.part("name").textContent = file.name;
    this.form.addEventListener("change", ({ target }) => this.change(target));
    this.form.addEventListener("click", ({ target }) => this.act(target.dataset));
    this.form.addEventListener("invalid", () => (this.part("options").open = true), true);
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.import();
    });
    // Enter in an option previews again; only the button imports.
    this.form.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.target.matches("input")) return;
      event.preventDefault();
      this.preview();
    });
  }

  part(name) {
    return this.form.querySelector(`[data-part=${name}]`);
  }

  get state() {
    return this.form.dataset.state;
  }

  set state(state) {
    this.form.dataset.state = state;
    this.part("trouble").hidden = true;
    refresh();
  }

  get isBusy() {
    return ["queued", "uploading", "importing"].includes(this.state);
  }

  get isWaiting() {
    return this.state === "reading" || (this.state === "previewed" && !!this.part("start"));
  }

  change(control) {
    // A field has one column, so the one that was chosen for it before gives way.
    const field = control.name === "map" && control.value.split("=").at(-1);
    for (const other of field ? control.closest(".mapping").querySelectorAll("select") : []) {
      if (other !== control && field !== "extra" && other.value.endsWith(`=${field}`)) other.value = "";
    }
    this.preview();
  }

  act({ action, name, base64, text }) {
    if (action === "retry") this.again();
    if (action === "adjust") this.adjust();
    if (action === "remove") this.remove();
    if (action === "download") {
      const bytes = base64 ? Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) : text;
      const href = URL.createObjectURL(new Blob([bytes]));
      const download = this.file.name.replace(/\.[^.]*$/, "") + name;
      Object.assign(document.createElement("a"), { href, download }).click();
    }
  }

  adjust() {
    if (this.part("tables")) this.part("tables").open = true;
    this.preview();
  }

  remove() {
    this.supersede();
    uploads.delete(this);
    this.form.remove();
    refresh();
  }

  // Ends the request that is under way or waiting. Returns the mark of the next.
  supersede() {
    this.request?.abort();
    return (this.turn = Symbol());
  }

  preview() {
    if (this.isBusy) return;
    const turn = this.supersede();
    this.state = "reading";
    if (this.file.size > page.dataset.maxBytes) return this.fail(page.dataset.tooLarge);
    this.previewed = previews(async () => {
      if (turn !== this.turn) return;
      const request = await this.post("/import/preview");
      if (turn !== this.turn) return;
      if (request.status !== 200) return this.fail(request, () => this.preview());
      this.showPreview(request.responseText);
      this.state = "previewed";
    });
  }

  showPreview(html) {
    const controls = () => [...this.part("preview").querySelectorAll("select, input")];
    const focused = controls().indexOf(document.activeElement);
    const wasOpen = this.part("tables")?.open;
    this.part("preview").innerHTML = html;
    if (this.part("tables")) this.part("tables").open = wasOpen ?? (uploads.size === 1 || !this.part("start"));
    controls()[focused]?.focus();
  }

  import() {
    if (this.isBusy) return;
    this.supersede();
    this.part("result").replaceChildren();
    this.state = "queued";
    this.form.scrollIntoView({ block: "nearest" });
    imports(async () => {
      this.state = "uploading";
      const request = await this.post("/import/run", (answer) => this.showStatus(answer));
      this.showStatus(request);
      const { ended, failure } = this.part("result").querySelector("[data-ended]")?.dataset ?? {};
      if (ended === "finished") this.state = "finished";
      else if (ended) this.fail(`${page.dataset.stopped} ${failure}`, () => this.import());
      else this.fail(this.state === "importing" ? page.dataset.brokenOff : request, () => this.import());
    });
  }

  showStatus({ status, responseText }) {
    const line = status === 200 && responseText.split("\n").at(-2);
    if (!line) return;
    this.part("result").innerHTML = JSON.parse(line);
    this.state = "importing";
  }

  // The cause is a sentence, or a request that failed.
  fail(cause, again) {
    this.state = "failed";
    this.again = again;
    if (cause.status >= 400) this.part("cause").innerHTML = cause.responseText;
    else this.part("cause").textContent = typeof cause === "string" ? cause : page.dataset.unsent;
    this.form.querySelector("[data-action=retry]").hidden = !again;
    this.part("trouble").hidden = false;
  }

  // fetch cannot tell how much has been uploaded.
  post(path, onAnswer) {
    const [request, fields] = [(this.request = new XMLHttpRequest()), new FormData(this.form)];
    const bar = this.part("sent");
    fields.append("file", this.file);
    request.upload.addEventListener("progress", (event) => (bar.value = event.loaded / event.total));
    request.addEventListener("progress", () => onAnswer?.(request));
    request.open("POST", path);
    request.send(fields);
    return new Promise((resolve) => request.addEventListener("loadend", () => resolve(request)));
  }
}

function refresh() {
  importAll.hidden = uploads.size < 2 || ![...uploads].some((upload) => upload.isWaiting);
}

function take(files) {
  const added = [...files].map((file) => new Upload(file));
  for (const old of uploads) {
    // The same name again is that file, mended.
    if (!old.isBusy && added.some(({ file }) => file.name === old.file.name)) old.remove();
  }
  added.forEach((upload) => uploads.add(upload));
  document.getElementById("queue").prepend(...added.map((upload) => upload.form));
  added.forEach((upload) => upload.preview());
}

// The first click moves the page, so the second of a double click would hit another file's button.
page.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.matches("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

picker.addEventListener("change", () => {
  take(picker.files);
  picker.value = ""; // So that the same file can be chosen again.
});

importAll.addEventListener("click", async () => {
  for (const upload of [...uploads]) {
    await upload.previewed;
    if (uploads.has(upload) && upload.isWaiting) upload.form.requestSubmit();
  }
});

for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    event.preventDefault();
    page.classList.toggle("dragging", kind === "dragover");
    if (kind === "drop") take(event.dataTransfer.files);
  });
}

// An import goes on without the page, but a file that has not arrived would be lost.
addEventListener("beforeunload", (event) => {
  if ([...uploads].some(({ state }) => ["queued", "uploading"].includes(state))) event.preventDefault();
});
