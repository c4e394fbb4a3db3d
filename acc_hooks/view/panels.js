// The panels: one note or index, the indexes, what there is to do, the findings, and the activity.
const SEVERITIES = ["error", "warning", "info"];
const COPIED_MILLISECONDS = 2000;

// The id of the file that a Markdown link leads to, or "".
function targetOf(file, address) {
  const base = new URL(file.path.split("/").map(encodeURIComponent).join("/"), "https://store.invalid/");
  const url = URL.canParse(address, base) ? new URL(address, base) : null;
  if (url?.origin !== base.origin) return "";
  const id = `${file.store}:${decoded(url.pathname.slice(1))}`;
  return [id, `${id.replace(/\/$/, "")}/MEMORY.md`].find(fileCalled) ?? "";
}

function linkWikiNames(file, body) {
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((found) => !found.parentElement.closest("code, a"))) {
    const pieces = text.data.split(/\[\[([^[\]]+)\]\]/).map((piece, position) => {
      const isBetweenLinks = position % 2 === 0;
      if (isBetweenLinks) return piece;
      const name = piece.split(/[|#]/)[0].trim();
      return Object.hasOwn(file.links, name) ? linkTo(file.links[name], piece.split("|").pop()) : `[[${piece}]]`;
    });
    text.replaceWith(...pieces);
  }
}

function bodyOf(file) {
  const body = element("article", { innerHTML: file.html });
  for (const link of body.querySelectorAll("a")) {
    const address = link.getAttribute("href");
    const target = targetOf(file, address);
    if (/^https?:\/\//i.test(address)) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
    else if (target) link.replaceWith(linkTo(target, link.textContent));
    else link.replaceWith(`${link.textContent} (${decoded(address)})`);
  }
  linkWikiNames(file, body);
  return body;
}

function factsOf(note) {
  const codes = (values) => values.flatMap((value) => [element("code", {}, value), " "]);
  const rows = Object.entries(note.recalled_by).map(([name, values]) => [name, codes(values)]);
  if (note.is_routed) {
    rows.push(["Recalled", [note.deliveries ? `${count(note.deliveries, "time")} on this machine` : "never on this machine"]]);
  }
  if (note.guard && note.guard !== note.written_guard) {
    rows.push(["Guard", [`It says ${note.written_guard}, but someone else's guard only warns.`]]);
  }
  if (note.stale.length) rows.push(["Stale", [note.stale.join("; ")]]);
  const filled = rows.filter(([, values]) => values.length);
  return element("dl", {}, ...filled.flatMap(([name, values]) => [element("dt", {}, name), element("dd", {}, ...values)]));
}

// `commands` are by the names of their buttons.
function copyButtons(commands) {
  const shown = element("code", { className: "command" });
  const outcome = element("small", { role: "status" });
  const copy = async (command) => {
    shown.textContent = command;
    try {
      await navigator.clipboard.writeText(command);
      outcome.textContent = "Copied. Run it in a terminal.";
      setTimeout(() => (outcome.textContent = ""), COPIED_MILLISECONDS);
    } catch {
      getSelection().selectAllChildren(shown);
      outcome.textContent = "Copy this, and run it in a terminal.";
    }
  };
  const buttons = Object.entries(commands).map(([name, command]) =>
    element("button", { type: "button", title: command, onclick: () => copy(command) }, name));
  return element("div", { className: "commands" }, element("small", {}, "Copy the command to"), ...buttons, shown, outcome);
}

function sourceOf(file, line) {
  const rows = element("ol", { className: "source" });
  for (const [value, text] of file.lines) {
    rows.append(element("li", { value, className: value === line ? "marked" : "" }, text || " "));
  }
  return element("details", { open: line > 0 }, element("summary", {}, "Source"), rows);
}

// Our own messages put commands and names in backticks.
function withCode(message) {
  return message.split(/(?<!`)`([^`]+)`(?!`)/).map((piece, position) => (position % 2 ? element("code", {}, piece) : piece));
}

function findingLine(found) {
  const file = fileCalled(found.note) ? `${found.store}: ${found.path}` : found.file;
  const where = `${file}${found.line ? `:${found.line}` : ""}`;
  return [
    element("b", { className: found.severity }, `${found.severity} ${found.code} `),
    linkTo(found.note, where, found.line),
    ...withCode(` ${found.message} `),
    element("small", {}, ...withCode(found.remedy)),
  ];
}

// `line` is the one to mark in the source, or 0.
function fillNote(file, line) {
  const titled = (title, items) => (items.length ? [element("h3", {}, title), listOf(items)] : []);
  const isNote = Boolean(file.backlinks);
  const about = isNote ? [file.domain, file.type, age(file), file.file] : ["index", file.file];
  const blocks = [
    element("h2", { tabIndex: -1 }, file.title),
    element("p", { className: "meta" }, [`${file.store} store`, ...about].filter(Boolean).join(" · "), ...(isNote ? badgesOf(file) : [])),
  ];
  if (isNote) blocks.push(element("p", {}, element("i", {}, file.description)));
  if (file.shown_chars < file.chars) {
    const notice = `Only the first ${number(file.shown_chars)} of ${count(file.chars, "character")} are shown.`;
    blocks.push(element("p", { className: "warning" }, notice));
  }
  blocks.push(bodyOf(file));
  if (isNote) blocks.push(factsOf(file));
  blocks.push(copyButtons(file.commands), element("small", {}, ...withCode(file.how_to_remove)));
  if (isNote) blocks.push(...titled("Backlinks", file.backlinks.map((other) => [linkTo(other.id, other.title)])));
  blocks.push(...titled("Findings", data.findings.filter((found) => found.note === file.id).map(findingLine)));
  if (file.frontmatter) blocks.push(element("h3", {}, "Frontmatter"), element("pre", {}, file.frontmatter));
  part("note").replaceChildren(...blocks, sourceOf(file, line));
}

function fillNoteWith(title, ...details) {
  part("note").replaceChildren(element("h2", { tabIndex: -1 }, title), ...details.map((text) => element("p", {}, text)));
}

function fillIndexes() {
  part("indexes").append(element("h2", {}, data.indexes.length ? "Indexes" : "No indexes"));
  for (const [store, files] of grouped(data.indexes, (file) => file.store)) {
    part("indexes").append(element("h3", {}, `${store} store`), listOf(files.map((file) => [linkTo(file.id, file.path)])));
  }
}

function upkeepLine(items) {
  const links = items.flatMap((item) => item.notes).flatMap((id) => [linkTo(id, fileCalled(id)?.title ?? id), " · "]);
  const [first] = items;
  return [...links.slice(0, -1), element("small", { className: "detail" }, first.detail), element("code", { className: "command" }, first.command)];
}

function fillToDo() {
  const panel = part("todo");
  const total = data.waiting.length + grouped(data.upkeep, (item) => item.heading + item.command).size;
  panel.append(element("h2", {}, total ? "To do" : "Nothing to do"));
  if (data.waiting.length) panel.append(element("h3", {}, "Waiting for you"), listOf(data.waiting.map(withCode)));
  for (const [heading, items] of grouped(data.upkeep, (item) => item.heading)) {
    const byCommand = [...grouped(items, (item) => item.command).values()];
    panel.append(element("h3", {}, heading), listOf(byCommand.map(upkeepLine)));
  }
  document.querySelector("[data-panel=todo]").append(` (${total})`);
}

function fillFindings() {
  data.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const heading = element("h2", {}, `acc check: ${count(data.findings.length, "finding")}`);
  part("findings").append(heading, listOf(data.findings.map(findingLine)));
  document.querySelector("[data-panel=findings]").append(` (${data.findings.length})`);
}

// As in `acc log`, a store that other people may write to names the author.
function whoDid(event) {
  const hasAuthor = data.shared_stores.includes(event.store) && event.author !== event.machine;
  return hasAuthor ? `${event.author} on ${event.machine}` : event.machine;
}

function fillActivity() {
  const total = data.changes_by_machine.reduce((sum, [, changes]) => sum + changes, 0);
  const byMachine = data.changes_by_machine.map(([machine, changes]) => `${machine}: ${count(changes, "change")}`);
  part("activity").append(element("h2", {}, total ? "Recent activity" : "No history yet"));
  part("activity").append(element("p", { className: "meta" }, byMachine.join(" · ")));
  if (total > data.activity.length) {
    const notice = `These are the newest ${number(data.activity.length)} of ${count(total, "change")}. acc log lists more.`;
    part("activity").append(element("p", { className: "warning" }, notice));
  }
  part("activity").append(listOf(data.activity.map((event) => [
    element("small", { className: "line" }, `${moment(event.time)} · ${whoDid(event)} · ${event.store} store`),
    `${event.action} `,
    linkTo(`${event.store}:${event.path}`, event.path),
    event.description ? ` — ${event.description}` : "",
  ])));
}
