// The fields of a task, and what a person has changed in them.

import { field } from "./dialog.js";
import { h } from "./dom.js";

const KINDS = ["extract", "summarize", "classify", "translate", "rewrite", "code_draft"];

/** @param {Task | undefined} task */
function fieldValues(task) {
  return {
    title: task?.title ?? "",
    description: task?.description ?? "",
    after: task?.after.join(", ") ?? "",
    owner: task?.owner ?? "",
    instruction: task?.delegation?.instruction ?? "",
    kind: task?.delegation?.kind ?? "extract",
    files: task?.delegation?.files.join("\n") ?? "",
    workspace: task?.delegation?.workspace ?? "",
  };
}

/** @typedef {keyof ReturnType<typeof fieldValues>} FieldName */

export class TaskForm {
  controls = {
    title: h("input"),
    description: h("textarea", { rows: 2 }),
    after: h("input", { placeholder: "t-1, t-2" }),
    owner: h("input", { placeholder: "Nobody" }),
    instruction: h("textarea", { rows: 2 }),
    kind: h(
      "select",
      {},
      KINDS.map((kind) => h("option", {}, kind)),
    ),
    files: h("textarea", { rows: 2 }),
    workspace: h("input", { placeholder: "The folder that delegate runs in" }),
  };
  /** For the titles of the tasks that it depends on. */
  dependencies = h("ul", { class: "dependencies" });
  #delegation = h(
    "details",
    {},
    h("summary", {}, "Delegation"),
    field("Instruction", this.controls.instruction, "empty for none"),
    field("Files, folders or globs", this.controls.files, "one on each line"),
    h("div", { class: "pair" }, field("Kind", this.controls.kind), field("Workspace", this.controls.workspace)),
  );
  element = h(
    "fieldset",
    {},
    field("Title", this.controls.title),
    field("Description", this.controls.description),
    h("div", { class: "pair" }, field("Owner", this.controls.owner), field("Depends on", this.controls.after)),
    this.dependencies,
    this.#delegation,
  );
  /** @type {Task | undefined} */
  #task;
  /** What the controls held before the person typed. */
  #loaded = fieldValues(undefined);

  /**
   * Shows a newer revision. What the person has typed stays.
   * @param {Task} task
   */
  load(task) {
    for (const [key, value] of Object.entries(fieldValues(task))) {
      const name = /** @type {FieldName} */ (key);
      const control = this.controls[name];
      const typed = this.isChanged(name) ? control.value : undefined;
      control.value = value;
      // A control tidies line ends, which must not count as a change.
      this.#loaded[name] = control.value;
      control.value = typed ?? value;
    }
    this.#task = task;
    this.#delegation.open ||= task.delegated;
  }

  /** The owner of the revision that is shown, whatever has been typed. */
  get owner() {
    return this.#task?.owner;
  }

  /** @param {FieldName} name */
  isChanged(name) {
    return this.controls[name].value !== this.#loaded[name];
  }

  /** Only what was changed here, so that saving again after a stale revision keeps the other writer's changes. */
  changes() {
    const { title, description, after, instruction, kind, files, workspace } = this.controls;
    /** @type {Record<string, unknown>} */
    const changes = {};
    if (this.isChanged("title")) changes.title = title.value;
    if (this.isChanged("description")) changes.description = description.value;
    if (this.isChanged("after")) changes.after = after.value.split(/[\s,;，、；]+/).filter(Boolean);
    if (/** @type {const} */ (["instruction", "kind", "files", "workspace"]).some((name) => this.isChanged(name))) {
      if (this.#task?.delegated && !instruction.value.trim()) return { ...changes, no_delegation: true };
      changes.delegation = {
        ...this.#task?.delegation,
        instruction: instruction.value,
        kind: kind.value,
        files: files.value
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean),
        workspace: workspace.value.trim() || null,
      };
    }
    return changes;
  }
}
