// Conveniences only: the page can be read, folded and printed without them.
const steps = [...document.querySelectorAll("details.step")];
const setOpen = (sections, open) => sections.forEach((section) => (section.open = open));

document.querySelector(".controls").hidden = steps.length === 0;
document.getElementById("chalk-open").onclick = () => setOpen(steps, true);
document.getElementById("chalk-close").onclick = () => setOpen(steps, false);

// With no room beside the text, a long contents list would push the text off the screen.
if (matchMedia("(width < 1100px)").matches) setOpen(document.querySelectorAll("nav details"), false);

function reveal(hash) {
  let step = document.getElementById(decodeURIComponent(hash.slice(1)));
  while ((step = step?.closest("details.step"))) {
    step.open = true;
    step = step.parentElement;
  }
}
reveal(location.hash);
document.querySelectorAll("nav a").forEach((link) => (link.onclick = () => reveal(link.hash)));

// For browsers that cannot open a section from the print style sheet.
let closed = [];
addEventListener("beforeprint", () => setOpen((closed = steps.filter((step) => !step.open)), true));
addEventListener("afterprint", () => setOpen(closed, false));
