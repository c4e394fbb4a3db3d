// The list of notes, with its search box and filters.
const AGES = {
  week: (note) => note.age_days <= 7,
  month: (note) => note.age_days <= 31,
  old: (note) => note.age_days > 180,
};
const STATES = {
  stale: (note) => note.stale.length > 0,
  guard: (note) => Boolean(note.guard),
  undelivered: (note) => note.is_routed && !note.deliveries,
  superseded: (note) => note.superseded,
};
const controls = ["search", "by-store", "by-type", "by-age", "by-state"].map(part);
const FILTERS_KEY = `acc-hooks-filters ${location.pathname}`;
const shownLinks = () => [...part("list").querySelectorAll("li:not([hidden]) > a")];
const wordsOf = (text) => folded(text).split(/\s+/).filter(Boolean);

// The note with that very title comes first, then those with the words in their titles, then the newest.
function sortList(words) {
  const place = (note) => {
    if (note.searchedTitle === words.join(" ")) return 0;
    return words.every((word) => note.searchedTitle.includes(word)) ? 1 : 2;
  };
  const sorted = [...newestFirst].sort((a, b) => place(a) - place(b));
  const rows = [...part("list").children];
  if (sorted.every((note, position) => note.row === rows[position])) return;
  for (const note of sorted) part("list").append(note.row);
}

function applyFilters() {
  const [search, store, type, ageName, state] = controls.map((control) => control.value);
  const words = wordsOf(search);
  withStorage(() => sessionStorage.setItem(FILTERS_KEY, JSON.stringify([search, store, type, ageName, state])));
  sortList(words);
  const tests = [
    (note) => words.every((word) => note.searched.includes(word)),
    store && ((note) => note.store === store),
    type && ((note) => note.type === type),
    AGES[ageName],
    STATES[state],
  ].filter(Boolean);
  for (const note of data.notes) {
    note.row.hidden = !tests.every((test) => test(note));
    note.dot.classList.toggle("unmatched", note.row.hidden);
  }
  const shown = shownLinks();
  const isFiltered = controls.some((control) => control.value);
  const notes = `${isFiltered ? `${number(shown.length)} of ` : ""}${count(data.notes.length, "note")}`;
  part("summary").textContent = `${notes} in ${count(groupNames.length, "domain")}, as of ${moment(data.written)}`;
  part("no-match").hidden = !isFiltered || shown.length > 0;
  makeTabStop(shown.find((link) => link.ariaCurrent) ?? shown[0]);
}

// Tab stops at one row only, so that the panel is a few keys away. The arrows move between rows.
function makeTabStop(link) {
  part("list").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  link?.setAttribute("tabindex", 0);
}

function markInList(note) {
  part("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!note?.row) return;
  note.row.firstChild.ariaCurrent = "true";
  if (note.row.hidden) return;
  makeTabStop(note.row.firstChild);
  const list = part("list");
  const top = note.row.offsetTop;
  const isInView = top >= list.scrollTop && top + note.row.offsetHeight <= list.scrollTop + list.clientHeight;
  if (!isInView) list.scrollTop = top - list.clientHeight / 2;
}

function onListKey(event) {
  const links = shownLinks();
  const at = links.indexOf(event.target); // -1 in the search box
  const inList = at >= 0;
  const next = {
    ArrowDown: links[at + 1],
    ArrowUp: links[at - 1] ?? part("search"),
    Home: inList && links[0],
    End: inList && links.at(-1),
  }[event.key];
  if (event.key === "Enter" && !inList && !event.isComposing) {
    event.preventDefault();
    links[0]?.click();
  } else if (next) {
    event.preventDefault();
    next.focus();
    if (links.includes(next)) makeTabStop(next);
  }
}

function fillList() {
  for (const note of newestFirst) {
    const text = note.lines.map(([, line]) => line).join("\n").replace(note.frontmatter, ""); // whose keys would match in every note
    const triggers = Object.values(note.recalled_by).flat();
    note.searched = folded([note.title, note.path, note.group, note.description, ...triggers, text].join(" "));
    note.searchedTitle = wordsOf(note.title).join(" ");
    const dot = element("span", { className: "dot" });
    dot.style.background = colourOf(note.group);
    const about = element("small", {}, [note.store, note.domain, age(note)].filter(Boolean).join(" · "), ...badgesOf(note));
    const link = element("a", { href: addressOf(note.id), tabIndex: -1, title: note.title }, dot, note.title, about);
    note.row = element("li", { className: note.superseded ? "is-superseded" : "" }, link);
    part("list").append(note.row);
  }
  for (const key of ["store", "type"]) {
    const values = [...new Set(data.notes.map((note) => note[key]))].filter(Boolean).sort();
    part(`by-${key}`).append(...values.map((value) => element("option", { value }, value)));
  }
  const kept = withStorage(() => JSON.parse(sessionStorage.getItem(FILTERS_KEY))) ?? [];
  controls.forEach((control, position) => (control.value = kept[position] ?? ""));
  for (const control of controls) control.addEventListener("input", applyFilters);
  for (const id of ["search", "list"]) part(id).addEventListener("keydown", onListKey);
  part("clear").addEventListener("click", () => {
    for (const control of controls) control.value = "";
    applyFilters();
    part("search").focus();
  });
}
