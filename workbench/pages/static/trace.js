// Two texts side by side: choosing a passage brings it into view in both.

const panes = [...document.querySelectorAll(".prose")];
const count = panes[0].querySelectorAll("mark").length;
let current = 0;

function choose(number, clicked) {
  current = number;
  document.querySelector(".comparing output").value = `${number} / ${count}`;
  for (const pane of panes) {
    pane.querySelectorAll("[aria-current]").forEach((mark) => mark.removeAttribute("aria-current"));
    const marks = pane.querySelectorAll(`[data-passage="${number}"]`);
    marks.forEach((mark) => mark.setAttribute("aria-current", "true"));
    if (!pane.contains(clicked)) pane.scrollTop = marks[0].offsetTop - pane.clientHeight / 6;
  }
}

document.addEventListener("click", ({ target }) => {
  const mark = target.closest("[data-passage]");
  if (mark) choose(Number(mark.dataset.passage), mark);
  const by = Number(target.dataset.jumps);
  if (by) choose(((current - 1 + by + count) % count) + 1, null);
});

if (count) choose(1, null);
