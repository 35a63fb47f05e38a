// One file on the import page: previewed, corrected and imported on its own.

const page = document.getElementById("import");

// Runs its tasks one at a time, so that a dozen files do not all upload at once.
function lane() {
  let last = Promise.resolve();
  return (task) => (last = last.then(task).catch(reportError));
}
const [previews, imports] = [lane(), lane()];

class Upload extends HTMLElement {
  // `file` is set before the element joins the page.
  connectedCallback() {
    this.form = document.getElementById("upload").content.firstElementChild.cloneNode(true);
    this.append(this.form);
    this.find("name").textContent = this.file.name;
    this.form.addEventListener("change", ({ target }) => this.change(target));
    this.form.addEventListener("click", ({ target }) => this.act(target.dataset));
    this.form.addEventListener("invalid", () => (this.find("options").open = true), true);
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
    this.preview();
  }

  disconnectedCallback() {
    this.supersede();
  }

  find(part) {
    return this.form.querySelector(`[data-part=${part}]`);
  }

  get state() {
    return this.form.dataset.state;
  }

  set state(state) {
    this.form.dataset.state = state;
    this.find("trouble").hidden = true;
  }

  get isBusy() {
    return ["queued", "uploading", "importing"].includes(this.state);
  }

  get isWaiting() {
    return this.state === "reading" || (this.state === "previewed" && !!this.find("start"));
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
    if (this.find("tables")) this.find("tables").open = true;
    this.preview();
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
    const controls = () => [...this.find("preview").querySelectorAll("select, input")];
    const focused = controls().indexOf(document.activeElement);
    const wasOpen = this.find("tables")?.open;
    this.find("preview").innerHTML = html;
    const isAlone = this.matches(":only-child");
    if (this.find("tables")) this.find("tables").open = wasOpen ?? (isAlone || !this.find("start"));
    controls()[focused]?.focus();
  }

  import() {
    if (this.isBusy) return;
    this.supersede();
    this.find("result").replaceChildren();
    this.state = "queued";
    this.form.scrollIntoView({ block: "nearest" });
    imports(async () => {
      this.state = "uploading";
      const request = await this.post("/import/run", (answer) => this.showStatus(answer));
      this.showStatus(request);
      const { ended, failure } = this.find("result").querySelector("[data-ended]")?.dataset ?? {};
      if (ended === "finished") this.state = "finished";
      else if (ended) this.fail(`${page.dataset.stopped} ${failure}`, () => this.import());
      else this.fail(this.state === "importing" ? page.dataset.brokenOff : request, () => this.import());
    });
  }

  showStatus({ status, responseText }) {
    const line = status === 200 && responseText.split("\n").at(-2);
    if (!line) return;
    this.find("result").innerHTML = JSON.parse(line);
    this.state = "importing";
  }

  // The cause is a sentence, or a request that failed.
  fail(cause, again) {
    this.state = "failed";
    this.again = again;
    if (cause.status >= 400) this.find("cause").innerHTML = cause.responseText;
    else this.find("cause").textContent = typeof cause === "string" ? cause : page.dataset.unsent;
    this.form.querySelector("[data-action=retry]").hidden = !again;
    this.find("trouble").hidden = false;
  }

  // fetch cannot tell how much has been uploaded.
  post(path, onAnswer) {
    const [request, fields] = [(this.request = new XMLHttpRequest()), new FormData(this.form)];
    const bar = this.find("sent");
    fields.append("file", this.file);
    request.upload.addEventListener("progress", (event) => (bar.value = event.loaded / event.total));
    request.addEventListener("progress", () => onAnswer?.(request));
    request.open("POST", path);
    request.send(fields);
    return new Promise((resolve) => request.addEventListener("loadend", () => resolve(request)));
  }
}

customElements.define("file-upload", Upload);
