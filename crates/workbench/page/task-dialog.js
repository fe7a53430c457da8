// Adds a task, or shows one to edit.

import { Dialog } from "./dialog.js";
import { button, chip, fill, h, notice, sourceLabel } from "./dom.js";
import { when } from "./format.js";
import { messageOf, ProblemError } from "./refresh.js";
import { TaskForm } from "./task-form.js";

/** @param {BoardContext} board */
export function addTask(board) {
  const form = new TaskForm();
  const dialog = new Dialog("New task", () => form.hasChanges);
  // If the reply is lost and the person tries again, this tells the server that it is the same task.
  const key = crypto.getRandomValues(new Uint32Array(3)).join(" ");
  const add = async () => {
    await board.write({ action: "add", key, title: "", ...form.changes() });
    dialog.close();
  };
  fill(dialog.body, form.element);
  fill(
    dialog.actions,
    button("Cancel", () => dialog.close()),
    dialog.action("Add task", add, "primary"),
  );
  dialog.open();
}

/**
 * The dialog does not refresh by itself: every write names the revision that the person is looking at.
 * @param {BoardContext} board
 * @param {string} id
 */
export async function editTask(board, id) {
  const [form, facts] = [new TaskForm(), h("div")];
  const dialog = new Dialog(`Task ${id}`, () => form.hasChanges);
  let revision = 0;

  async function load() {
    const { task, tasks, board: info } = await board.read(id);
    if (!task) throw new Error(`${id} has been deleted.`);
    revision = task.revision;
    form.load(task);
    form.element.disabled = info.archived;
    const needed = tasks.filter((other) => task.after.includes(other.id));
    fill(form.dependencies, needed.map(dependencyLine));
    fill(facts, taskFacts(task, board));
    fill(dialog.actions, !info.archived && actionsFor(task));
  }

  /** @param {Record<string, unknown>} update */
  async function write(update) {
    form.requireChoice();
    try {
      await board.write({ ...update, id, revision });
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.code !== "stale_revision") throw error;
      const seen = revision;
      await load();
      const message = `Nothing was saved: someone changed this task after revision ${seen}.`;
      throw new Error(`${message} It is shown as it is now, with your edits kept.`, { cause: error });
    }
    // Our own write made exactly one revision. Anything beyond it is someone else's.
    revision += 1;
  }

  async function save() {
    if (!form.hasChanges) return;
    await write({ action: "edit", ...form.changes() });
    form.settle();
  }

  /**
   * Saves what was typed before it moves the task, so that an edit which is refused changes nothing.
   * @param {string} action
   * @param {Task} task
   */
  async function moveAndSave(action, task) {
    const [seen, typed] = [revision, form.controls.owner.value.trim()];
    const { owner: nextOwner, ...text } = form.changes();
    // A done task takes no new owner until it is open again.
    const edit = action === "reopen" ? text : form.changes();
    /** What a later refusal must own up to. */
    let done = "";
    try {
      if (Object.keys(edit).length > 0) {
        await write({ action: "edit", ...edit });
        form.settle(action === "reopen" ? "owner" : undefined);
        done = "Your edits were saved, but the task did not move.";
      }
      if (action === "claim" || action === "complete") return await write({ action, owner: typed || "me" });
      // The edit may have opened the task already.
      const now = (done && (await board.read(id)).task) || task;
      if (now.status !== "open") await write({ action, owner: now.owner ?? undefined });
      done = "The task is open, but has no owner.";
      if (nextOwner) await write({ action: "edit", owner: nextOwner });
      form.settle();
    } catch (error) {
      throw done ? new Error(`${done} ${messageOf(error)}`, { cause: error }) : error;
    } finally {
      if (revision !== seen) await load();
    }
  }

  /** @param {Task} task */
  function actionsFor(task) {
    const move = (/** @type {string} */ label) => dialog.action(label, () => moveAndSave(label.toLowerCase(), task));
    const remove = dialog.action("Delete", () => write({ action: "delete" }).then(() => dialog.close()), "danger");
    const askFirst = async () => {
      const keep = dialog.action("Keep it", load);
      fill(dialog.actions, h("span", { class: "question" }, `Delete ${id} for good?`), keep, remove);
      keep.focus();
    };
    return [
      dialog.action("Delete…", askFirst, "quiet danger apart"),
      ["ready", "failed"].includes(task.state) && move("Claim"),
      task.status === "claimed" && move("Release"),
      task.state === "claimed" && move("Complete"),
      ["done", "failed"].includes(task.status) && move("Reopen"),
      dialog.action("Save", () => save().then(() => dialog.close()), "primary"),
    ];
  }

  await load();
  fill(dialog.body, facts, form.element);
  dialog.open();
}

/** @param {Task} task */
function dependencyLine(task) {
  return h("li", {}, chip(task.state, task.state), h("code", {}, task.id), h("span", { class: "clip" }, task.title));
}

/**
 * @param {Task} task
 * @param {BoardContext} board
 */
function taskFacts(task, { runLink }) {
  const result =
    task.result && (runLink ? h("a", { href: runLink(task.result) }, "See the evidence") : h("code", {}, task.result));
  const line = h(
    "p",
    { class: "meta" },
    chip(task.state, task.state),
    task.status !== "open" && sourceLabel(task.source),
    h("span", {}, `Revision ${task.revision}`),
    h("span", {}, when(task.updated_ms)),
    result,
  );
  const heldBack = task.held_back && notice("plain", `Run ready leaves this task out: it ${task.held_back}.`);
  return [line, heldBack, task.cause && notice("warning", `${task.cause.message} ${task.cause.action}`)];
}
