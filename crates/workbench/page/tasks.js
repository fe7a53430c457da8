// The tasks, in a column for each state.

import { button, chip, emptyState, fill, h, moreButton, sourceLabel } from "./dom.js";
import { figure, spoken } from "./format.js";

/** @type {[name: string, states: TaskState[]][]} */
const COLUMNS = [
  ["Failed", ["failed"]],
  ["Blocked", ["blocked"]],
  ["Ready", ["ready"]],
  ["In progress", ["running", "stale", "claimed"]],
  ["Done", ["done"]],
];

const CARDS_AT_ONCE = 25;
const NAMED_DEPENDENCIES = 6;

/** @param {(id: string) => void} open */
export function taskColumns(open) {
  const filter = h("input", {
    type: "search",
    placeholder: "Filter by title, owner or id",
    "aria-label": "Filter tasks",
  });
  const columns = COLUMNS.map(([name, states]) => {
    return { name, states, shown: CARDS_AT_ONCE, element: h("section", { class: "column", "aria-label": name }) };
  });
  const grid = h(
    "div",
    { class: "columns" },
    columns.map((column) => column.element),
  );
  const message = h("div");
  /** @type {Task[]} */
  let tasks = [];

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = tasks.filter((task) => {
      return words.every(
        (word) => task.id === word || `${task.title} ${task.owner ?? ""}`.toLowerCase().includes(word),
      );
    });
    for (const column of columns) {
      const own = column.states.flatMap((state) => matching.filter((task) => task.state === state));
      if (column.name === "Done") own.sort((a, b) => b.updated_ms - a.updated_ms);
      column.element.hidden = column.name === "Failed" && own.length === 0;
      column.element.classList.toggle("vacant", own.length === 0);
      const heading = h("h2", {}, column.name, h("span", { class: "count" }, figure(own.length)));
      const cards = own.slice(0, column.shown).map((task) => h("li", {}, taskCard(task, open)));
      const more = moreButton(own.length - column.shown, () => {
        column.shown += CARDS_AT_ONCE;
        draw();
      });
      fill(column.element, heading, h("ul", { class: "cards" }, cards), more);
    }
    grid.hidden = matching.length === 0;
    fill(
      message,
      matching.length === 0 && (tasks.length > 0 ? emptyState("No task matches", "Try fewer words.") : noTasks()),
    );
  }

  filter.addEventListener("input", draw);
  return {
    filter,
    element: h("div", {}, message, grid),
    /** @param {Task[]} current */
    show(current) {
      tasks = current;
      draw();
    },
  };
}

function noTasks() {
  return emptyState(
    "No tasks yet",
    "Choose New task, or add one from a terminal. A task with an instruction is a delegation, which Run ready sends to the worker.",
    h("pre", {}, 'delegate board add Date --instruction "When is the launch?" --file notes'),
  );
}

/**
 * @param {Task} task
 * @param {(id: string) => void} open
 */
function taskCard(task, open) {
  const progress = task.progress && task.progress.parts > 1 ? ` ${task.progress.done}/${task.progress.parts}` : "";
  const unnamed = task.after.length - NAMED_DEPENDENCIES;
  const after = task.after.slice(0, NAMED_DEPENDENCIES).map((id) => {
    return task.waiting_for.includes(id)
      ? h("code", { class: "awaited", title: "Not done" }, id)
      : h("code", {}, `${id} ✓`);
  });
  const content = [
    h(
      "span",
      { class: "meta" },
      h("code", {}, task.id),
      ["running", "stale"].includes(task.state) && chip(task.state + progress, task.state),
      task.cause && chip(spoken(task.cause.code), "failed"),
      task.delegated && task.status === "open" && chip("delegation"),
      task.result && chip("result"),
    ),
    h("span", { class: "title" }, task.title),
    after.length > 0 && h("span", { class: "meta" }, "after", after, unnamed > 0 && `and ${unnamed} more`),
    (task.owner || task.status !== "open") &&
      h(
        "span",
        { class: "meta split" },
        h("span", { class: "clip" }, task.owner),
        task.status !== "open" && sourceLabel(task.source),
      ),
  ];
  return button(content, () => open(task.id), { class: "card task", "data-key": task.id });
}
