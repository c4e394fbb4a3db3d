// The address says what is open: `#findings` is a tab, and `#ID` or `#ID/LINE` a note or an index.
// Each entry of the browser's history keeps its scroll positions, so that Back returns to the same place.
const THEME_KEY = "acc-hooks-theme";
const tabs = [...document.querySelectorAll("[role=tab]")];
const isNarrow = matchMedia("(max-width: 900px)");
const openPanel = () => document.querySelector("section:not([hidden])");
let lastNoteAddress = "";

function showPanel(name) {
  for (const tab of tabs) {
    const isChosen = tab.dataset.panel === name;
    tab.ariaSelected = isChosen;
    tab.tabIndex = isChosen ? 0 : -1;
    part(tab.dataset.panel).hidden = !isChosen;
  }
}

function showAddress() {
  const [name, line] = location.hash.slice(1).split("/");
  if (tabs.some((tab) => tab.dataset.panel === name) && name !== "note") return showPanel(name);
  const file = name ? fileCalled(decoded(name)) : newestFirst[0];
  lastNoteAddress = location.hash;
  showPanel("note");
  if (file) fillNote(file, Number(line) || 0);
  else if (name) fillNoteWith("No such note", `${decoded(name)} is not in this page. It may have been moved or forgotten.`);
  else fillNoteWith("No notes yet", "Ask your agent to remember something, or run acc remember. Then run acc view again.");
  markInList(file);
  map.highlight(file?.dot ? file : null);
}

function scrollToStart() {
  openPanel().scrollTop = 0;
  if (isNarrow.matches && location.hash) document.querySelector("aside").scrollIntoView();
  openPanel().querySelector(".marked")?.scrollIntoView({ block: "center" });
}

function go(address) {
  const links = [...openPanel().querySelectorAll("a")];
  const place = { panel: openPanel().scrollTop, page: scrollY, link: links.indexOf(document.activeElement) };
  history.replaceState(place, "");
  if (address !== location.hash) history.pushState(null, "", address || "#");
  showAddress();
  scrollToStart();
}

function openNote(address) {
  go(address);
  part("note").querySelector("h2").focus({ preventScroll: true });
}

function returnToPlace() {
  showAddress();
  const place = history.state;
  if (!place) return scrollToStart();
  openPanel().scrollTop = place.panel;
  scrollTo(0, place.page);
  const focused = openPanel().querySelectorAll("a")[place.link] ?? part("list").querySelector("[tabindex='0']");
  focused?.focus({ preventScroll: true });
}

function onClick(event) {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openNote(address);
}

function onTabKey(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step) return;
  const next = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
  next.focus();
  next.click();
}

function onPageKey(event) {
  if (event.key === "Escape" && event.target === part("search")) {
    part("search").value = "";
    applyFilters();
  }
  if (event.key === "Escape") part("list").querySelector("[tabindex='0']")?.focus();
  if (event.key !== "/" || event.target === part("search")) return;
  event.preventDefault();
  part("search").focus();
}

function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  withStorage(() => localStorage.setItem(THEME_KEY, style.colorScheme));
}

document.documentElement.style.colorScheme = withStorage(() => localStorage.getItem(THEME_KEY)) ?? "";
history.scrollRestoration = "manual";
const map = drawMap(part("map"), data.notes, (note) => openNote(addressOf(note.id)));
fillList();
fillIndexes();
fillToDo();
fillFindings();
fillActivity();
applyFilters();
showAddress();
scrollToStart();

addEventListener("popstate", returnToPlace);
addEventListener("click", onClick);
addEventListener("keydown", onPageKey);
part("theme").addEventListener("click", switchTheme);
part("zoom-in").addEventListener("click", map.zoomIn);
part("zoom-out").addEventListener("click", map.zoomOut);
part("zoom-reset").addEventListener("click", map.reset);
for (const tab of tabs) {
  const name = tab.dataset.panel;
  tab.addEventListener("click", () => go(name === "note" ? lastNoteAddress : `#${name}`));
  tab.addEventListener("keydown", onTabKey);
}
