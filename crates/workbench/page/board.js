// The board view: its toolbar, and a tab each for the tasks and the members.

import { ask } from "./dialog.js";
import { button, fill, h, notice, select, singleClick } from "./dom.js";
import { counted } from "./format.js";
import { memberPanel } from "./members.js";
import { feed, messageOf } from "./refresh.js";
import { addTask, editTask } from "./task-dialog.js";
import { taskColumns } from "./tasks.js";

const NAMED_REASONS = 3;

/**
 * @param {Backend} backend
 * @param {object} options
 * @param {string | undefined} options.name
 * @param {() => Promise<void>} options.refreshNow
 * @param {(name: string) => void} options.switchTo Shows another board.
 * @param {(id: string) => string} [options.runLink]
 * @returns {View}
 */
export function boardView(backend, { name, refreshNow, switchTo, runLink }) {
  /** @type {{ member?: string, conversation?: string }} */
  const selection = {};
  /** @type {Overview | undefined} */
  let overview;
  let tab = "Tasks";
  let isRunning = false;

  /** @type {BoardContext} */
  const board = {
    runLink,
    read: async (task) => /** @type {Overview} */ ((await backend.read("board", { board: name, task })).data),
    write: (update) => backend.write({ board: name, ...update }).finally(refreshNow),
  };
  const [heading, banner, said, reasons] = [h("div", { class: "toolbar" }), h("div"), h("div"), h("div")];
  const [tabs, actions, panel] = [h("div", { class: "tabs" }), h("div", { class: "buttons" }), h("div")];
  const sayProblem = (/** @type {unknown} */ error) => fill(said, notice("failed", messageOf(error)));
  const tasks = taskColumns((id) => editTask(board, id).then(() => fill(said), sayProblem));
  const members = memberPanel(board, selection, refreshNow);
  const toolbar = h("div", { class: "toolbar" }, tabs, tasks.filter, actions);
  const content = h("div", { hidden: true }, toolbar, said, reasons, panel);
  panel.append(tasks.element, members.element);

  async function runReady() {
    isRunning = true;
    fill(said);
    draw();
    await board.write({ action: "run" }).then((text) => fill(said, notice("plain", text.split("\n")[0])), sayProblem);
    isRunning = false;
    draw();
  }

  function draw() {
    if (!overview) return;
    const { archived } = overview.board;
    const pending = overview.requests.filter((request) => !request.outcome).length;
    const unfinished = overview.tasks.filter(({ delegated, status }) => delegated && status !== "done");
    const runnable = unfinished.filter((task) => !task.held_back);
    const isStuck = unfinished.length > 0 && runnable.length === 0 && !isRunning && !archived && tab === "Tasks";
    fill(reasons, isStuck && whyNothingRuns(unfinished));
    content.hidden = false;
    fill(heading, boardControls(overview, board, switchTo, sayProblem));
    fill(banner, archived && notice("warning", "This board is archived, and so read-only. Nothing was deleted."));
    fill(tabs, tabButton("Tasks", ""), tabButton("Members", pending > 0 ? counted(pending, "request") : ""));
    const run = {
      disabled: isRunning || runnable.length === 0,
      "data-key": "run",
      title: "Send the ready delegations to the worker",
    };
    fill(
      actions,
      !archived &&
        tab === "Tasks" && [
          button(isRunning ? "Running…" : `Run ready (${runnable.length})`, runReady, run),
          button("New task", () => addTask(board), { class: "button primary" }),
        ],
    );
    tasks.element.hidden = tab !== "Tasks";
    tasks.filter.hidden = tab !== "Tasks" || overview.tasks.length === 0;
    members.element.hidden = tab !== "Members";
    if (tab === "Tasks") tasks.show(overview.tasks);
    else members.show(overview);
  }

  /**
   * @param {string} label
   * @param {string} badge
   */
  function tabButton(label, badge) {
    const onClick = () => {
      tab = label;
      draw();
    };
    const attributes = { class: "tab", "data-key": label, "aria-pressed": String(tab === label) };
    return button([label, badge && h("span", { class: "chip", "data-tone": "warning" }, badge)], onClick, attributes);
  }

  const refresh = feed(
    backend,
    "board",
    () => ({ board: name, ...selection }),
    (data) => {
      overview = data;
      draw();
    },
    (message) => {
      content.hidden = true;
      fill(
        banner,
        notice(
          "warning",
          message,
          " ",
          button("Show the main board", () => switchTo("main")),
        ),
      );
    },
  );
  return { element: h("div", {}, h("h1", { class: "unseen" }, "Board"), heading, banner, content), refresh };
}

/** @param {Task[]} delegations */
function whyNothingRuns(delegations) {
  // Those that wait for another task are held back by it, so they come last.
  const causesFirst = delegations.toSorted((a, b) => a.waiting_for.length - b.waiting_for.length);
  const reasons = causesFirst.slice(0, NAMED_REASONS).map((task) => ` ${task.id} ${task.held_back}.`);
  return h("p", { class: "muted reasons" }, "No delegation is ready to run.", reasons);
}

/**
 * @param {Overview} overview
 * @param {BoardContext} board
 * @param {(name: string) => void} switchTo
 * @param {(error: unknown) => void} sayProblem
 */
function boardControls({ board: info, boards }, board, switchTo, sayProblem) {
  const known = boards.some(({ name }) => name === info.name) ? boards : [info, ...boards];
  /** @type {[string, string][]} */
  const options = known.map(({ name, archived }) => [name, archived ? `${name} (archived)` : name]);
  const create = () => {
    const question = {
      heading: "New board",
      text: "A board has its own tasks and members.",
      label: "Name",
      verb: "Create",
    };
    ask(question, (name) => board.write({ action: "create", board: name }).then(() => switchTo(name.trim())));
  };
  const bind = () => {
    const text = info.conversation
      ? `This board is bound to ${info.conversation}. Its tasks stay. Its members, records and requests are kept apart as history.`
      : "A bound board takes reports on members from that conversation alone.";
    const question = {
      heading: "Bind to a conversation",
      text,
      label: "Conversation id",
      verb: info.conversation ? "Rebind" : "Bind",
    };
    ask(question, (conversation) => board.write({ action: "bind", conversation, confirm: Boolean(info.conversation) }));
  };
  const quiet = { class: "button quiet" };
  const toggle = () => board.write({ action: info.archived ? "restore" : "archive" }).catch(sayProblem);
  return [
    h("div", { class: "board-name" }, select("Board", options, info.name, switchTo)),
    h("span", { class: "muted clip apart" }, info.conversation ? `Bound to ${info.conversation}` : ""),
    h(
      "div",
      { class: "buttons" },
      button("New board", create, quiet),
      !info.archived && button(info.conversation ? "Rebind" : "Bind", bind, quiet),
      button(info.archived ? "Restore" : "Archive", singleClick(toggle), {
        class: info.archived ? "button primary" : "button quiet",
        "data-key": "archive",
      }),
    ),
  ];
}
