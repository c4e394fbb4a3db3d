
// The list and the three panels. All text goes in as text. The one piece of HTML is a note's
// body, which was rendered with raw HTML switched off.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = new Map(data.notes.map((note) => [note.id, note]));
const part = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const age = (note) => (note.age_days ? `${count(note.age_days, "day")} old` : "from today");
const addressOf = (id) => `#${encodeURIComponent(id)}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const linkTo = (id, label) => (byId.has(id) ? element("a", { href: addressOf(id) }, label) : label);
const listOf = (items) => element("ul", { className: "plain" }, ...items.map((item) => element("li", {}, ...item)));
const groupNames = [...new Set(data.notes.map((note) => note.group))].sort();
const colourOf = (group) => `hsl(${(210 + groupNames.indexOf(group) * 137.5) % 360} 62% 52%)`;

function bodyOf(note) {
  const body = element("article", { innerHTML: note.html });
  const target = (name) => (Object.hasOwn(note.links, name) ? note.links[name] : "");
  for (const link of body.querySelectorAll("a")) {
    const address = link.getAttribute("href");
    if (/^https?:\/\//i.test(address)) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
    else link.replaceWith(linkTo(target(address.replace(/^\.\//, "")), link.textContent));
  }
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((found) => !found.parentElement.closest("code, a"))) {
    const pieces = text.data.split(/\[\[([^[\]]+)\]\]/);
    text.replaceWith(...pieces.map((piece, n) => {
      const id = target(piece.split(/[|#]/)[0].trim());
      return n % 2 === 0 ? piece : id ? linkTo(id, piece.split("|").pop()) : `[[${piece}]]`;
    }));
  }
  return body;
}

const findingLine = (found) => [
  element("b", { className: found.severity }, `${found.severity} ${found.code} `),
  linkTo(found.note, found.line ? `${found.path}:${found.line}` : found.path),
  ` ${found.message} `,
  element("small", {}, found.remedy),
];

function showPanel(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.setAttribute("aria-selected", tab.dataset.panel === name);
    part(tab.dataset.panel).hidden = tab.dataset.panel !== name;
  }
}

function showNote(note) {
  const titled = (title, items) => (items.length ? [element("h3", {}, title), listOf(items)] : []);
  part("note").replaceChildren(
    element("h2", {}, note.title),
    element("p", { className: "meta" }, [note.group, note.type, age(note), note.path].filter(Boolean).join(" · ")),
    element("p", {}, element("i", {}, note.description)),
    bodyOf(note),
    ...titled("Backlinks", note.backlinks.map((other) => [linkTo(other.id, other.title)])),
    ...titled("Findings", data.findings.filter((found) => found.note === note.id).map(findingLine)),
  );
  part("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  note.row.firstChild.setAttribute("aria-current", "true");
  note.row.scrollIntoView({ block: "nearest" });
  highlight(note);
  showPanel("note");
}

function filter() {
  const words = part("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const note of data.notes) {
    note.row.hidden = !words.every((word) => note.searched.includes(word));
    note.dot.classList.toggle("unmatched", note.row.hidden);
  }
  const shown = data.notes.filter((note) => !note.row.hidden).length;
  part("summary").textContent = [
    `${words.length ? `${shown} of ` : ""}${count(data.notes.length, "note")} in ${count(groupNames.length, "domain")}`,
    `as of ${new Date(data.written * 1000).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}`,
  ].join(", ");
}

for (const note of data.notes) note.backlinks = [];
for (const note of data.notes) {
  note.targets = [...new Set(Object.values(note.links))].map((id) => byId.get(id)).filter((to) => to && to !== note);
  for (const to of note.targets) to.backlinks.push(note);
  const words = note.html.replace(/<[^>]*>/g, "").replace(/&(lt|gt|quot|amp);/g, (_, name) => ({ lt: "<", gt: ">", quot: '"', amp: "&" })[name]);
  note.searched = [note.title, note.path, note.group, note.description, words].join(" ").toLowerCase();
  const dot = element("span", { className: "dot" });
  dot.style.background = colourOf(note.group);
  const link = element("a", { href: addressOf(note.id) }, dot, note.title, element("small", {}, `${note.group} · ${age(note)}`));
  note.row = element("li", {}, link);
}
const newestFirst = [...data.notes].sort((a, b) => a.age_days - b.age_days);
for (const note of newestFirst) part("list").append(note.row);
const highlight = drawMap(part("map"), data.notes, colourOf, (note) => (location.hash = addressOf(note.id)));

const severities = ["error", "warning", "info"];
data.findings.sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
part("findings").append(element("h2", {}, `acc check: ${count(data.findings.length, "finding")}`), listOf(data.findings.map(findingLine)));
document.querySelector("[data-panel=findings]").append(` (${data.findings.length})`);

part("activity").append(element("h2", {}, data.activity.length ? "Recent activity" : "No history yet"));
for (const [machine, events] of grouped(data.activity, (event) => event.machine)) {
  part("activity").append(
    element("h3", {}, `${machine}: ${count(events.length, "change")}`),
    listOf(events.map((event) => [
      element("small", {}, `${new Date(event.time * 1000).toLocaleDateString("en", { dateStyle: "medium" })} `),
      `${event.action} `,
      linkTo(`${event.store}:${event.path}`, event.path),
    ])),
  );
}

function followAddress() {
  const note = data.notes.find((found) => addressOf(found.id) === location.hash) ?? newestFirst[0];
  if (note) showNote(note);
}

part("note").append(element("h2", {}, "No notes yet"));
showPanel("note");
followAddress();
filter();
addEventListener("hashchange", followAddress);
part("search").addEventListener("input", filter);
for (const tab of document.querySelectorAll("[role=tab]")) tab.addEventListener("click", () => showPanel(tab.dataset.panel));
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && followAddress());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === part("search")) return;
  event.preventDefault();
  part("search").focus();
});
part("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
