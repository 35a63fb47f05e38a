// The story page and the pages of splits and merges.

// Differences: step from change to change, and open what is collapsed between them.

function jump(drawer, by) {
  const changes = [...drawer.querySelectorAll(".change")];
  const from = changes.findIndex((change) => change.hasAttribute("aria-current"));
  const to = from < 0 && by < 0 ? changes.length - 1 : (from + by + changes.length) % changes.length;
  changes[from]?.removeAttribute("aria-current");
  changes[to].setAttribute("aria-current", "true");
  drawer.querySelector("output").value = `${to + 1} / `;
  // The page scrolls only if it must, so that the button stays under the pointer.
  const text = drawer.querySelector(".differences");
  text.scrollTop = changes[to].offsetTop - text.clientHeight / 3;
  if (changes[to].getBoundingClientRect().top > innerHeight - 80) text.scrollIntoView(false);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-jumps]")) jump(target.closest(".drawer"), Number(target.dataset.jumps));
  if (target.matches("[data-unfolds]")) {
    target.nextElementSibling.hidden = false;
    target.nextElementSibling.focus({ preventScroll: true });
    target.remove();
  }
});

// The bar for splitting several articles shows once some are chosen.

const chosen = document.getElementById("chosen");

function countChosen() {
  const count = document.querySelectorAll("input[form=chosen]:checked").length;
  chosen.hidden = !count;
  chosen.querySelector("output").value = count;
}

if (chosen) {
  document.addEventListener("change", countChosen);
  addEventListener("pageshow", countChosen);
  chosen.addEventListener("reset", () => setTimeout(countChosen));
}
