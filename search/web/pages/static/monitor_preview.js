// Shows what a monitor's form would find, as it is filled in.

import { onTyped, refiller } from "./live.js";

const part = document.getElementById("preview");
const form = part.closest("form");
const refill = refiller(part, () => new Request(part.dataset.source, { method: "POST", body: new URLSearchParams(new FormData(form)) }));

onTyped(form, ({ target }) => target.matches("[name=name], [type=search]") || refill(500));
// After the back button too, when the browser has put the fields' text back.
addEventListener("pageshow", () => refill(0));
