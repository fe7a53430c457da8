// The member tree, with the records and the requests.

import { ask } from "./dialog.js";
import { button, chip, emptyState, fill, h, longList, notice, select, sourceLabel } from "./dom.js";
import { counted, when } from "./format.js";

/** Deeper members are not indented further, so that they stay readable in a narrow panel. */
const DEEPEST_INDENT = 5;

/** How many answered requests are shown when no member is chosen. */
const LATEST_ANSWERS = 5;

/**
 * @param {BoardContext} board
 * @param {{ member?: string, conversation?: string }} selection Changed in place.
 * @param {() => void} refresh
 */
export function memberPanel(board, selection, refresh) {
  const [history, tree, controls, requests, records] = [h("div"), h("section"), h("div"), h("div"), h("div")];
  const layout = h("div", { class: "team" }, tree, h("section", {}, controls, requests, records));
  const message = h("div");

  /** @param {typeof selection} chosen */
  function choose(chosen) {
    Object.assign(selection, { member: undefined }, chosen);
    refresh();
    // In a narrow panel the records are below the tree.
    if (chosen.member)
      controls.scrollIntoView({ block: tree.offsetLeft === controls.offsetLeft ? "start" : "nearest" });
  }

  /** @param {Overview} overview */
  function show(overview) {
    const isEarlier = Boolean(selection.conversation);
    const member = overview.members.find(({ name }) => name === selection.member);
    // A rebind has put the chosen member into history, so these are nobody's records.
    if (selection.member && !member) return choose({});
    fill(
      history,
      overview.conversations.length > 1 && conversationPicker(overview, selection.conversation, choose),
      isEarlier && notice("plain", "This is the history of an earlier conversation."),
    );
    layout.hidden = overview.members.length === 0;
    fill(message, layout.hidden && noMembers());
    fill(tree, memberGroups(overview.members, member, choose));
    const canAsk = member?.source === "reported" && !isEarlier && !overview.board.archived;
    fill(
      controls,
      h(
        "div",
        { class: "toolbar" },
        h("h2", { class: "clip apart" }, member ? member.name : "Latest records"),
        canAsk && [requestButton(board, member.name, "open"), requestButton(board, member.name, "continue")],
      ),
    );
    const pending = overview.requests.filter((request) => !request.outcome).length;
    const own = member
      ? overview.requests.filter((request) => request.member === member.name)
      : overview.requests.slice(0, pending + LATEST_ANSWERS);
    fill(requests, own.length > 0 && longList(own, requestCard, "cards requests"));
    fill(
      records,
      h("ul", { class: "records" }, overview.records.map(recordEntry)),
      overview.records.length === 0 && h("p", { class: "muted" }, "Nothing is recorded yet."),
      member &&
        member.dropped > 0 &&
        h("p", { class: "muted" }, `Dropped to make room: ${counted(member.dropped, "older record")}.`),
    );
  }

  return { element: h("div", {}, history, message, layout), show };
}

function noMembers() {
  return emptyState(
    "No members yet",
    "The lead reports its sub-agents with the board_update tool, or with this command. delegate joins by itself when it runs the board.",
    h("pre", {}, "delegate board member reviewer --group release --state running"),
  );
}

/**
 * @param {Overview} overview
 * @param {string | undefined} chosen
 * @param {(selection: { conversation: string }) => void} choose
 */
function conversationPicker({ conversations }, chosen, choose) {
  /** @type {[string, string][]} */
  const options = conversations.map(({ number, name, started_ms }) => {
    return number === conversations.length
      ? ["", `Current: ${name}`]
      : [`${number}`, `Earlier: ${name} (${when(started_ms)})`];
  });
  const picker = select("Conversation", options.reverse(), chosen ?? "", (conversation) => choose({ conversation }));
  return h("div", { class: "toolbar" }, picker);
}

/**
 * A tree for each workflow group. A member with no group of its own is in its parent's.
 * @param {Member[]} members
 * @param {Member | undefined} chosen
 * @param {(selection: { member?: string }) => void} choose
 */
function memberGroups(members, chosen, choose) {
  const byName = new Map(members.map((member) => [member.name, member]));
  const parentOf = (/** @type {Member} */ member) => byName.get(member.parent ?? "");
  /** @type {(member: Member | undefined) => string} */
  const groupOf = (member) => (member ? (member.group ?? groupOf(parentOf(member))) : "");

  /** @type {(siblings: Member[], group: Member[], depth: number) => HTMLElement} */
  function branch(siblings, group, depth) {
    const entries = siblings.map((member) => {
      const children = group.filter(({ parent }) => parent === member.name);
      const onClick = () => choose({ member: member === chosen ? undefined : member.name });
      const card = button(memberCard(member, depth === 0 || depth > DEEPEST_INDENT), onClick, {
        class: "card",
        "data-key": `member ${member.name}`,
        "aria-pressed": String(member === chosen),
      });
      return h("li", {}, card, children.length > 0 && branch(children, group, depth + 1));
    });
    return h("ul", { class: depth > 0 && depth <= DEEPEST_INDENT ? "cards branch" : "cards" }, entries);
  }

  const groups = [...Map.groupBy(members, groupOf)].sort(([a], [b]) => Number(Boolean(a)) - Number(Boolean(b)));
  return groups.map(([name, group]) => {
    const roots = group.filter((member) => !group.some((other) => other.name === member.parent));
    return h("div", { class: "group" }, h("h2", {}, name || "Members"), branch(roots, group, 0));
  });
}

/**
 * @param {Member} member
 * @param {boolean} namesParent Where the indent does not show it.
 */
function memberCard(member, namesParent) {
  const state = member.stale
    ? chip("stale", "stale", "It was running, and there is no fresh news")
    : chip(member.state, member.state);
  const facts = [namesParent && member.parent && `under ${member.parent}`, when(member.news_ms)]
    .filter(Boolean)
    .join(" · ");
  return [
    h("span", { class: "meta split" }, h("span", { class: "title clip" }, member.name), state),
    member.summary && h("span", {}, member.summary),
    h("span", { class: "meta split" }, h("span", { class: "clip" }, facts), sourceLabel(member.source)),
  ];
}

/**
 * @param {BoardContext} board
 * @param {string} member
 * @param {"open" | "continue"} kind
 */
function requestButton(board, member, kind) {
  const question = {
    heading: `Ask the lead to ${kind} the work of ${member}`,
    text: "This only leaves a request. The lead sees it when it next uses the board, and records what happened.",
    label: "Note",
    verb: "Leave request",
  };
  return button(`Ask to ${kind}`, () =>
    ask(question, (text) => board.write({ action: "request", member, kind, text })),
  );
}

/** @param {MemberRequest} request */
function requestCard({ id, member, kind, created_ms, text, outcome, answer }) {
  return h(
    "div",
    { class: "card" },
    h(
      "span",
      { class: "meta split" },
      h("span", { class: "title" }, `Request to ${kind} the work of ${member}`),
      outcome ? chip(outcome, outcome) : chip("waiting for the lead", "warning"),
    ),
    text && h("span", {}, text),
    answer && h("span", {}, `The lead: ${answer}`),
    h("span", { class: "meta split" }, `${id} · ${when(created_ms)}`, outcome && sourceLabel("reported")),
  );
}

/** @param {Overview["records"][number]} record */
function recordEntry({ member, kind, source, created_ms, text }) {
  const heading = h("p", { class: "meta" }, h("strong", {}, member), chip(kind), when(created_ms), sourceLabel(source));
  return h("li", {}, heading, h(kind === "message" ? "blockquote" : "p", { class: "prose" }, text));
}
