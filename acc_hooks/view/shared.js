"use strict";

// The data, and helpers for the other scripts. All text goes into the page as text. The one piece of
// HTML is a note's body, which was rendered with raw HTML switched off.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = new Map([...data.notes, ...data.indexes].map((file) => [file.id.normalize(), file]));
const fileCalled = (id) => byId.get(id.normalize());

const part = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const age = (note) => (note.age_days ? `${count(note.age_days, "day")} old` : "from today");
const moment = (seconds) => new Date(seconds * 1000).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
// Letter case and accents do not count, as in `acc search`.
const folded = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g, "").replaceAll("ß", "ss").replaceAll("ı", "i").normalize();
const addressOf = (id, line) => `#${encodeURIComponent(id.toWellFormed())}${line ? `/${line}` : ""}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function linkTo(id, label, line) {
  return fileCalled(id) ? element("a", { href: addressOf(id, line) }, label) : label;
}

function listOf(items) {
  const list = element("ul", { className: "plain" });
  for (const item of items) list.append(element("li", {}, ...item));
  return list;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

function decoded(address) {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

// Some browsers allow a file no storage. A setting then lasts as long as the page.
function withStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function badgesOf(note) {
  const badges = [
    ["superseded", note.superseded && "superseded"],
    ["guard", note.guard && `guard: ${note.guard}`],
    ["stale", note.stale.length > 0 && "stale"],
    ["status", !note.superseded && note.status],
  ];
  return badges.filter(([, label]) => label).map(([kind, label]) => element("span", { className: `badge ${kind}` }, label));
}

const GOLDEN_DEGREES = 137.5; // keeps neighbours in the list far apart in hue
const groupNames = [...new Set(data.notes.map((note) => note.group))].sort();
const colourOf = (group) => `hsl(${(210 + groupNames.indexOf(group) * GOLDEN_DEGREES) % 360} 62% 52%)`;

for (const note of data.notes) note.backlinks = [];
for (const note of data.notes) {
  const linked = [...new Set(Object.values(note.links))].map(fileCalled);
  note.targets = linked.filter((other) => other?.backlinks && other !== note);
  for (const other of note.targets) other.backlinks.push(note);
}
const newestFirst = [...data.notes].sort((a, b) => a.age_days - b.age_days);
