"use strict";

// The notes as a map: a disc for each domain, with its newest notes in the middle. There is no
// simulation, so a thousand notes are drawn at once and always in the same places.
function drawMap(svg, notes, colourOf, onPick) {
  const GOLDEN_ANGLE = 2.39996;
  const SPACING = 17;

  const add = (parent, tag, attributes, text) => {
    const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    if (text) shape.textContent = text;
    return parent.appendChild(shape);
  };

  const discs = [];
  for (const [name, members] of [...grouped(notes, (note) => note.group)].sort((a, b) => b[1].length - a[1].length)) {
    const disc = { name, members, r: SPACING * Math.sqrt(members.length) + 14, x: 0, y: 0 };
    const gap = 22 + Math.sqrt(notes.length);
    const overlaps = (other) => Math.hypot(other.x - disc.x, other.y - disc.y) < other.r + disc.r + gap;
    for (let turn = 0; discs.some(overlaps); turn += 0.1) {
      [disc.x, disc.y] = [4 * turn * Math.cos(turn), 4 * turn * Math.sin(turn)];
    }
    discs.push(disc);
    [...members].sort((a, b) => a.age_days - b.age_days).forEach((note, n) => {
      note.x = disc.x + SPACING * Math.sqrt(n + 0.3) * Math.cos(n * GOLDEN_ANGLE);
      note.y = disc.y + SPACING * Math.sqrt(n + 0.3) * Math.sin(n * GOLDEN_ANGLE);
    });
  }

  const edge = (axis, sign) => sign * Math.max(100, ...discs.map((disc) => sign * disc[axis] + disc.r + 50));
  const view = { x: edge("x", -1), y: edge("y", -1) };
  [view.width, view.height] = [edge("x", 1) - view.x, edge("y", 1) - view.y];
  const show = () => {
    svg.setAttribute("viewBox", `${view.x} ${view.y} ${view.width} ${view.height}`);
    svg.style.fontSize = `${13 * Math.max(view.width / svg.clientWidth, view.height / svg.clientHeight)}px`;
  };

  const [areas, links, dots, labels, names] = [0, 1, 2, 3, 4].map(() => add(svg, "g", {}));
  for (const disc of discs) {
    add(areas, "circle", { class: "area", cx: disc.x, cy: disc.y, r: disc.r });
    add(labels, "text", { x: disc.x, y: disc.y - disc.r - 5 }, disc.name.slice(0, 24));
  }
  const line = (from, to) => `M${from.x} ${from.y}L${to.x} ${to.y}`;
  const all = add(links, "path", { d: notes.flatMap((note) => note.targets.map((to) => line(note, to))).join("") });
  all.style.opacity = Math.min(0.35, 60 / notes.length);
  const near = add(links, "path", { class: "near" });
  for (const note of notes) {
    note.dot = add(dots, "circle", {
      class: "note",
      cx: note.x,
      cy: note.y,
      r: Math.min(6 + 1.5 * Math.sqrt(note.backlinks.length), 11),
      fill: colourOf(note.group),
      "fill-opacity": Math.max(0.25, 1 - 0.13 * Math.log2(1 + note.age_days / 7)),
    });
    add(note.dot, "title", {}, note.title);
    note.dot.addEventListener("click", () => onPick(note));
  }

  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const factor = Math.exp(Math.sign(event.deltaY) * 0.15);
    Object.assign(view, {
      x: at.x - (at.x - view.x) * factor,
      y: at.y - (at.y - view.y) * factor,
      width: view.width * factor,
      height: view.height * factor,
    });
    show();
  }, { passive: false });
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    view.x -= event.movementX / svg.getScreenCTM().a;
    view.y -= event.movementY / svg.getScreenCTM().a;
    show();
  });
  addEventListener("resize", show);
  show();

  return function highlight(chosen) {
    const neighbours = new Set([...chosen.targets, ...chosen.backlinks]);
    near.setAttribute("d", [...neighbours].map((other) => line(chosen, other)).join(""));
    for (const note of notes) note.dot.classList.toggle("near", note === chosen || neighbours.has(note));
    names.replaceChildren();
    add(names, "text", { class: "name", x: chosen.x, y: chosen.y + 11, dy: "1em" }, chosen.title.slice(0, 40));
  };
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}
