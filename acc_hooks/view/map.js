const MOST_ZOOM = 12;
const LEAST_ZOOM = 0.5;
const ZOOM_STEP = 1.4;
const WHEEL_STEP = 1.16; // for one notch of a mouse's wheel
const NOTCH_BY_DELTA_MODE = [100, 3, 1]; // in pixels, lines and pages
const LABEL_CHARS = 28;
const LABEL_GAP_PIXELS = 6;
const DRAG_PIXELS = 4; // a press that moves less is a click
const LABEL_PIXELS = 13;

// Long names often differ only at their ends, so the middle goes.
function shortened(name) {
  const letters = [...name];
  if (letters.length <= LABEL_CHARS) return name;
  return `${letters.slice(0, LABEL_CHARS / 2).join("")}…${letters.slice(-LABEL_CHARS / 2).join("")}`;
}

// A label that would be printed over an earlier one waits until the map is zoomed in.
function hideCrowded(labels) {
  const boxes = labels.map((label) => label.getBoundingClientRect());
  const taken = [];
  boxes.forEach((box, position) => {
    const touches = (other) =>
      Math.max(box.left - other.right, other.left - box.right, box.top - other.bottom, other.top - box.bottom) < LABEL_GAP_PIXELS;
    const isCrowded = taken.some(touches);
    labels[position].style.visibility = isCrowded ? "hidden" : "";
    if (!isCrowded) taken.push(box);
  });
}

// Dragging, the wheel and pinching, for a drawing that takes up the box `whole`.
function makeMovable(svg, whole) {
  const view = { ...whole };
  const pointers = new Map();
  let moved = 0;

  function show() {
    svg.setAttribute("viewBox", `${view.x} ${view.y} ${view.width} ${view.height}`);
    svg.style.fontSize = `${LABEL_PIXELS * Math.max(view.width / svg.clientWidth, view.height / svg.clientHeight)}px`;
    hideCrowded([...svg.querySelectorAll(".label")]);
  }

  // The point on the screen that is given stays where it is.
  function zoom(factor, screen) {
    const middle = { x: view.x + view.width / 2, y: view.y + view.height / 2 };
    const fixed = screen ? new DOMPoint(screen.x, screen.y).matrixTransform(svg.getScreenCTM().inverse()) : middle;
    const level = Math.min(Math.max((whole.width / view.width) * factor, LEAST_ZOOM), MOST_ZOOM);
    const scale = whole.width / level / view.width;
    view.x = fixed.x - (fixed.x - view.x) * scale;
    view.y = fixed.y - (fixed.y - view.y) * scale;
    view.width *= scale;
    view.height *= scale;
    show();
  }

  function onMove(event) {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const now = { x: event.clientX, y: event.clientY };
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const other = [...pointers.values()].find((point) => point !== last);
    pointers.set(event.pointerId, now);
    moved += distance(now, last);
    if (other) return zoom(distance(now, other) / (distance(last, other) || 1), other);
    view.x -= (now.x - last.x) / svg.getScreenCTM().a;
    view.y -= (now.y - last.y) / svg.getScreenCTM().a;
    show();
  }

  svg.addEventListener("pointerdown", (event) => {
    if (!pointers.size) moved = 0;
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  });
  addEventListener("pointermove", onMove);
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(WHEEL_STEP ** (-event.deltaY / NOTCH_BY_DELTA_MODE[event.deltaMode]), { x: event.clientX, y: event.clientY });
  }, { passive: false });
  addEventListener("resize", show);
  show();

  return {
    wasDragged: () => moved > DRAG_PIXELS,
    zoomIn: () => zoom(ZOOM_STEP),
    zoomOut: () => zoom(1 / ZOOM_STEP),
    reset: () => {
      Object.assign(view, whole);
      show();
    },
  };
}

// The notes as a map: a disc for each domain, with its newest notes in the middle. There is no
// simulation, so a thousand notes are drawn at once and always in the same places.
function drawMap(svg, notes, onPick) {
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
  const [x, y] = [edge("x", -1), edge("y", -1)];

  const [areas, links, dots, labels, names] = [0, 1, 2, 3, 4].map(() => add(svg, "g", {}));
  for (const disc of discs) {
    add(add(areas, "circle", { class: "area", cx: disc.x, cy: disc.y, r: disc.r }), "title", {}, disc.name);
    add(labels, "text", { class: "label", x: disc.x, y: disc.y - disc.r - 5 }, shortened(disc.name.replace(/^personal\//, "")));
  }
  const movable = makeMovable(svg, { x, y, width: edge("x", 1) - x, height: edge("y", 1) - y });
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
    note.dot.addEventListener("click", () => movable.wasDragged() || onPick(note));
  }

  // `chosen` is a note, or null.
  function highlight(chosen) {
    const neighbours = new Set(chosen ? [...chosen.targets, ...chosen.backlinks] : []);
    near.setAttribute("d", [...neighbours].map((other) => line(chosen, other)).join(""));
    for (const note of notes) note.dot.classList.toggle("near", note === chosen || neighbours.has(note));
    names.replaceChildren();
    if (chosen) add(names, "text", { class: "name", x: chosen.x, y: chosen.y + 11, dy: "1em" }, shortened(chosen.title));
  }

  return { ...movable, highlight };
}
