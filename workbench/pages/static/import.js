// The import page's queue of files. What happens to each is in upload.js.

const page = document.getElementById("import");
const picker = page.querySelector("[type=file]");
const queue = document.getElementById("queue");
const importAll = document.getElementById("import-all");

// In the order of their choosing, while the page shows the latest first.
let chosen = [];
const uploads = () => (chosen = chosen.filter((upload) => upload.isConnected));

function take(files) {
  const added = [...files].map((file) => Object.assign(document.createElement("file-upload"), { file }));
  for (const old of uploads()) {
    // The same name again is that file, mended.
    if (!old.isBusy && added.some(({ file }) => file.name === old.file.name)) old.remove();
  }
  queue.prepend(...added);
  chosen.push(...added);
}

new MutationObserver(() => {
  importAll.hidden = uploads().length < 2 || !uploads().some((upload) => upload.isWaiting);
}).observe(queue, { subtree: true, childList: true, attributeFilter: ["data-state"] });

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
  for (const upload of [...uploads()]) {
    await upload.previewed;
    if (upload.isConnected && upload.isWaiting) upload.form.requestSubmit();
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
  if (uploads().some(({ state }) => ["queued", "uploading"].includes(state))) event.preventDefault();
});
