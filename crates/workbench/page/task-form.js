// The fields of a task, and what a person has changed in them.

import { field } from "./dialog.js";
import { button, fill, h, notice } from "./dom.js";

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

const FIELDS = /** @type {FieldName[]} */ (Object.keys(fieldValues(undefined)));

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
  /** The fields in which both the person and someone else have written. @type {Set<FieldName>} */
  #clashes = new Set();
  #versions = h("div");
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
    this.#versions,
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
   * Shows a newer revision. What the person has typed stays, beside anything that someone else wrote there.
   * @param {Task} task
   */
  load(task) {
    const values = fieldValues(task);
    for (const name of FIELDS) {
      const [control, value] = [this.controls[name], values[name]];
      const typed = this.isChanged(name) ? control.value : undefined;
      const before = this.#loaded[name];
      control.value = value;
      // A control tidies line ends, which must not count as a change.
      this.#loaded[name] = control.value;
      control.value = typed ?? value;
      if (!this.isChanged(name)) this.#clashes.delete(name);
      else if (this.#loaded[name] !== before) this.#clashes.add(name);
    }
    this.#drawVersions();
    this.#task = task;
    this.#delegation.open ||= task.delegated;
  }

  #drawVersions() {
    const versions = [...this.#clashes].map((name) => {
      const theirs = this.#loaded[name];
      /** @type {(label: string, text: () => string) => HTMLElement} */
      const choice = (label, text) =>
        button(label, () => {
          this.controls[name].value = text();
          this.#clashes.delete(name);
          this.#drawVersions();
          this.controls[name].focus();
        });
      const choices = [choice("Keep mine", () => this.controls[name].value), choice("Use theirs", () => theirs)];
      return notice(
        "warning",
        h("p", {}, `Someone else changed the ${name === "after" ? "dependencies" : name} to this. Yours is below.`),
        h("blockquote", { class: "prose theirs" }, theirs || "(nothing)"),
        h("div", { class: "buttons" }, choices),
      );
    });
    fill(this.#versions, versions);
  }

  /** Refuses to go on while a write could erase what someone else wrote. */
  requireChoice() {
    if (this.#clashes.size === 0) return;
    this.#versions.scrollIntoView({ block: "nearest" });
    throw new Error("Nothing was saved. First choose which version to keep.");
  }

  /**
   * Notes that what the controls hold has been written.
   * @param {FieldName} [except]
   */
  settle(except) {
    for (const name of FIELDS) if (name !== except) this.#loaded[name] = this.controls[name].value;
  }

  get hasChanges() {
    return FIELDS.some((name) => this.isChanged(name));
  }

  /** @param {FieldName} name */
  isChanged(name) {
    return this.controls[name].value !== this.#loaded[name];
  }

  /** Only what was changed here, so that saving again after a stale revision keeps the other writer's changes. */
  changes() {
    const { title, description, after, owner, instruction, kind, files, workspace } = this.controls;
    /** @type {Record<string, unknown>} */
    const changes = {};
    if (this.isChanged("title")) changes.title = title.value;
    if (this.isChanged("description")) changes.description = description.value;
    if (this.isChanged("owner")) changes.owner = owner.value;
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
