// @ts-check
// Filters, keyboard movement and evidence for the matrix. Results only ever become text nodes.
"use strict";

/**
 * @typedef {{id: string, class?: string, since?: string, section?: string, statement?: string,
 *            reasoning?: string}} Rule
 * @typedef {(number | number[])[]} Packed Numbers of strings, or of the lines of one.
 * @typedef {{name: string, version?: string, results: Packed[]}} Subject
 * @typedef {Record<string, string>} Result
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{keys: string[], strings: string[], rules: Rule[], subjects: Subject[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
const table = /** @type {HTMLTableElement} */ (byId("matrix"));
const filters = /** @type {HTMLFormElement} */ (byId("filters"));
const dialog = /** @type {HTMLDialogElement} */ (byId("evidence"));
const rows = [...table.tBodies[0].rows];

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Evidence

/** Labels, by the keys of a result. */
const PROSE = {
  given: "given",
  fault: "injected",
  expected: "expected",
  observed: "observed",
  reason: "reason",
  was: "was",
  baseline_reason: "baseline",
  where: "at",
};
const CODE = ["earlier", "stack", "output", "scenario", "replay", "program"];
const VERDICT_ORDER = ["broken", "fail", "note", "skip", "pass"];

/**
 * @param {Subject} subject
 * @param {Rule} rule
 * @returns {Result[]}
 */
function resultsOf(subject, rule) {
  /** @param {number | number[]} value */
  const text = (value) =>
    [value]
      .flat()
      .map((number) => data.strings[number])
      .join("\n");
  const ruleAt = data.keys.indexOf("rule");
  return subject.results
    .filter((packed) => text(packed[ruleAt]) === rule.id)
    .map((packed) => Object.fromEntries(packed.map((value, i) => [data.keys[i], text(value)])));
}

/**
 * @param {string} label
 * @param {(Node | string | undefined)[]} content
 */
function fact(label, ...content) {
  const present = /** @type {(Node | string)[]} */ (content.filter(Boolean));
  return present.length ? [make("dt", "", label), make("dd", "", ...present)] : [];
}

/**
 * @param {string} label
 * @param {(button: HTMLElement) => void} act
 */
function actionButton(label, act) {
  const button = make("button", "", label);
  button.addEventListener("click", () => act(button));
  return button;
}

/**
 * @param {string} key
 * @param {Result} result
 */
function codeFact(key, result) {
  if (!result[key]) return [];
  const block = make("pre", key, result[key]);
  block.tabIndex = 0;
  const copy = actionButton("Copy", (button) => {
    getSelection()?.selectAllChildren(block); // Where there is no clipboard, Ctrl-C still works.
    navigator.clipboard?.writeText(result[key]).then(
      () => button.replaceChildren("Copied"),
      () => {},
    );
  });
  const save = actionButton("Save as a C file", () => {
    const link = document.createElement("a");
    link.href = `data:text/x-c;charset=utf-8,${encodeURIComponent(result[key] + "\n")}`;
    link.download = `${result.rule}.c`;
    link.click();
  });
  return fact(key, block, key === "output" ? "" : copy, key === "program" ? save : "");
}

/** @param {Result} result */
function caseView(result) {
  const failed = result.strength === "must" ? "violated" : "defect";
  const look = { fail: failed, pass: "held", note: "noted" }[result.verdict] ?? "unjudged";
  const remark = [
    result.failure === "wrong result" ? "" : result.failure,
    { known: "known", fixed: "unexpected pass" }[result.baseline],
    result.was && `was ${result.was}`,
  ]
    .filter(Boolean)
    .join(", ");
  const facts = [
    ...Object.entries(PROSE).flatMap(([key, label]) => fact(label, result[key])),
    ...CODE.flatMap((key) => codeFact(key, result)),
  ];
  return make(
    "details",
    "",
    make(
      "summary",
      "",
      make("b", look, result.verdict),
      make("code", "", result.case),
      " ",
      make("small", "", remark),
    ),
    make("dl", "", ...(facts.length ? facts : fact("observed", "Every check held."))),
  );
}

/** @param {HTMLTableCellElement} cell */
function openEvidence(cell) {
  const rule = data.rules[/** @type {HTMLTableRowElement} */ (cell.parentElement).sectionRowIndex];
  const subject = data.subjects[cell.cellIndex - 1];
  /** @param {Result} result */
  const rank = (result) => VERDICT_ORDER.indexOf(result.verdict);
  const results = resultsOf(subject, rule).sort((a, b) => rank(a) - rank(b));
  const source = rule.section
    ? `OpenMP ${rule.since}, ${rule.section}`
    : "not in the specification";
  const cases = results.map(caseView);

  cases[0].toggleAttribute("open");
  byId("evidence-title").textContent = rule.id;
  const body = byId("evidence-body");
  body.replaceChildren(
    make(
      "dl",
      "",
      ...fact("subject", subject.name, subject.version && ` (${subject.version})`),
      ...fact("rule", rule.statement),
      ...fact("source", rule.class && `${source}; ${rule.class}`),
      ...fact("because", rule.reasoning),
    ),
  );
  cases.forEach((view) => body.append(view));
  dialog.showModal();
  body.scrollTop = 0;
}

// Keyboard: the matrix is one tab stop, and arrows move within it.

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {HTMLElement | null} */
let tabStop = null;

/** @param {HTMLElement | null} button */
function setTabStop(button) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = button;
  if (tabStop) tabStop.tabIndex = 0;
}

/**
 * The nearest control in that direction. The links in the head count as a row.
 * @param {HTMLTableCellElement} cell
 * @param {[number, number]} step
 * @returns {HTMLElement | null}
 */
function neighbour(cell, [down, right]) {
  let row = /** @type {HTMLTableRowElement} */ (cell.parentElement).rowIndex;
  for (let column = cell.cellIndex; ;) {
    const next = table.rows[(row += down)]?.cells[(column += right)];
    if (!next) return null;
    if (!next.closest("[hidden]") && next.querySelector("button, a"))
      return next.querySelector("button, a");
  }
}

/** @param {Event} event */
const cellOf = (event) =>
  /** @type {HTMLTableCellElement} */ (/** @type {Element} */ (event.target).closest("td, th"));

// Filters

/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (filters.elements.namedItem(name));

/**
 * @param {string} show
 * @param {DOMTokenList[]} looks Those of a row's visible buttons.
 */
function isShown(show, looks) {
  /** @param {string} name */
  const some = (name) => looks.some((look) => look.contains(name));
  const failing = some("violated") || some("defect");
  if (show === "failing") return failing;
  if (show === "differing") return failing && some("held");
  return show === "" || some(show);
}

function applyFilters() {
  /** @param {string} name */
  const wordsOf = (name) => control(name).value.toLowerCase().split(/\s+/).filter(Boolean);
  const words = wordsOf("words");
  const names = wordsOf("subjects");
  const since = control("since").value;
  const wanted = data.subjects.map(
    ({ name }) => names.length === 0 || names.some((part) => name.toLowerCase().includes(part)),
  );

  for (const row of table.rows) wanted.forEach((on, s) => (row.cells[s + 1].hidden = !on));
  rows.forEach((row, r) => {
    const rule = data.rules[r];
    const text = `${rule.id} ${rule.class ?? ""} ${rule.statement ?? ""}`.toLowerCase();
    const looks = [...row.querySelectorAll("td:not([hidden]) button")].map((b) => b.classList);
    row.hidden = !(
      words.every((word) => text.includes(word)) &&
      (since === "" || since === rule.since) &&
      isShown(control("show").value, looks)
    );
  });
  byId("count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rules`;
  setTabStop(table.querySelector("tr:not([hidden]) td:not([hidden]) button"));
}

function start() {
  for (const since of new Set(data.rules.flatMap((rule) => rule.since ?? []).sort()))
    control("since").append(new Option(`OpenMP ${since}`, since));
  for (const item of table.querySelectorAll("button, a")) item.setAttribute("tabindex", "-1");
  for (const button of table.querySelectorAll("button")) button.ariaLabel = button.title;

  filters.hidden = false;
  filters.addEventListener("input", applyFilters);
  filters.addEventListener("submit", (event) => event.preventDefault());
  table.addEventListener("focusin", (event) => {
    setTabStop(/** @type {HTMLElement} */ (event.target));
    // A focused cell must not scroll to beneath the column that stays in view.
    table.parentElement?.style.setProperty(
      "--first-column",
      `${table.rows[0].cells[0].offsetWidth}px`,
    );
  });
  table.addEventListener("click", (event) => {
    if (event.target instanceof HTMLButtonElement) openEvidence(cellOf(event));
  });
  table.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey) return;
    event.preventDefault();
    neighbour(cellOf(event), STEPS[event.key])?.focus();
  });
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  applyFilters();
}

start();
