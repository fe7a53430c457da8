// What the server sends (src/views), and what the scripts share.

type Child = Node | string | null | undefined | false;
type Query = Record<string, string | number | undefined>;

/** How a view reaches delegate: over HTTP in the page, through the host in an MCP App. */
interface Backend {
  read<Name extends keyof Views>(name: Name, query: Query): Promise<{ digest: string; data?: Views[Name] }>;
  /** Takes the arguments of the `board_update` tool, and returns its reply. */
  write(update: Record<string, unknown>): Promise<string>;
}

interface View {
  element: HTMLElement;
  /** Fetches and draws, and says whether anything had changed. */
  refresh(): Promise<boolean>;
}

interface Views {
  runs: { runs: RunSummary[]; older: number | null; hidden: { runs: number; command: string | null } };
  run: Run;
  source: {
    text: string;
    changed: boolean;
    quotes: QuoteNow[];
    places: { line: number; title: string; row: number | null }[];
    alignment: Alignment | null;
  };
  rows: { source: string; columns: string[]; rows: TableRow[] }[];
  board: Overview;
  usage: {
    usage: Totals & { days: number; by_day: DayUsage[] };
    budget: { limit: number; used: number; reserved: number; remaining: number };
  };
}

/** How a translation or a rewrite lies beside its source. */
interface Alignment {
  /** Lines at which a stretch of both starts, from the first ones to those after the last. */
  borders: [source: number, output: number][];
  /** In lines of the new text. */
  problems: { line: number; end_line: number; is_kept: boolean }[];
}

interface TableRow {
  row: number;
  line: number;
  /** That of its quote, if it was answered. */
  number: number | null;
  cells: string[];
}

interface Problem {
  status: "refused" | "failed";
  code: string;
  message: string;
  action: string;
}

type RunStatus = "complete" | "partial" | "running" | "failed";

interface RunSummary {
  id: string;
  created_ms: number;
  kind: string;
  status: RunStatus;
  instruction: string;
  answer: string;
  project: string;
  file: string | null;
  files: number;
  quotes: number;
  rows: number | null;
  warnings: number;
  cached: boolean;
  worker: string;
}

/** Somewhere in a source, with the number of the quote that stands there. */
interface Spot {
  source: string;
  line: number;
  end_line?: number;
  place?: string | null;
  number?: number | null;
}

interface Span extends Spot {
  end_line: number;
}

/** Shows a spot in the source pane. */
type Choose = (spot: Spot, from: HTMLElement | undefined) => void;

interface Quote extends Spot {
  number: number;
  quote: string;
  /** Whether it is from code, a log or a table. */
  is_code: boolean;
  under?: string;
  occurrences?: number;
  /** An item's fields. A plain value has no name. */
  value?: [name: string, text: string][];
  marks?: string[];
  /** Where each field of a file's item is stated. */
  fields?: Record<string, { line: number; place?: string; unit?: string }>;
}

interface QuoteNow {
  number: number;
  state: "same" | "moved" | "changed";
  line: number;
  end_line: number;
  column: number;
  end_column: number;
}

interface Pattern extends Spot {
  pattern: string;
  count: number;
  time?: string;
  last_time?: string;
  values: { value: string; count: number; field: number; at_least?: boolean }[];
}

interface Warning {
  level: "missing" | "doubt" | "note";
  label: string;
  at?: Span;
  /** The number of the item that it concerns. */
  item?: number;
  text: string;
  rejected?: string[];
}

interface Spent {
  calls: number;
  input_tokens: number | null;
  output_tokens: number | null;
  credits: number | null;
}

interface Run {
  id: string;
  created_ms: number;
  kind: string;
  status: RunStatus;
  instruction: string;
  project: string;
  files: string[];
  builds_on: string[];
  parts: { spans: Span[]; quotes: number; unread?: string }[];
  /** In pieces, each with the quotes that it cites at its end. */
  answer: { text: string; quotes: number[] }[];
  outputs: { source: string; text: string }[];
  quotes: Quote[];
  shown: (Span & { under?: string })[];
  looks: { look: string; found: string }[];
  computed: {
    formula?: string;
    value?: number;
    sql?: string;
    diff?: [string, string];
    columns?: string[];
    rows?: unknown[][];
    more_rows?: number;
    notes?: string[];
  }[];
  totals: Record<string, number>;
  patterns: Pattern[];
  matches: Record<string, number>;
  warnings: Warning[];
  /** What an agent task changed in its copy. */
  patch: { state: string; diff: string } | null;
  coverage: {
    parts: number;
    read: number;
    searched?: { files: number; chars: number; sent_chars: number };
    rows?: { rows: number; answered: number };
  };
  cached: boolean;
  worker: string;
  model: string | null;
  usage: Spent & { workers?: Record<string, number> };
}

interface Totals extends Spent {
  tasks: number;
  cache_hits: number;
  calls_without_usage: number;
}

interface DayUsage extends Totals {
  day: string;
  worker: string;
  model: string | null;
}

type Source = "observed" | "reported";
type TaskState = "failed" | "stale" | "running" | "claimed" | "ready" | "blocked" | "done";

interface Delegation {
  instruction: string;
  kind: string;
  files: string[];
  workspace: string | null;
}

interface Task {
  id: string;
  revision: number;
  status: "open" | "claimed" | "done" | "failed";
  state: TaskState;
  source: Source;
  owner: string | null;
  title: string;
  description?: string;
  after: string[];
  waiting_for: string[];
  delegated: boolean;
  delegation?: Delegation;
  /** Why a run would not send it now. */
  held_back?: string;
  result: string | null;
  cause?: Problem;
  progress?: { done: number; parts: number };
  updated_ms: number;
}

interface Member {
  name: string;
  parent: string | null;
  group: string | null;
  summary: string | null;
  state: string;
  stale: boolean;
  source: Source;
  news_ms: number;
  dropped: number;
}

interface MemberRequest {
  id: string;
  member: string;
  kind: string;
  created_ms: number;
  text: string | null;
  outcome: string | null;
  answer: string | null;
}

interface BoardInfo {
  name: string;
  conversation: string | null;
  archived: boolean;
}

interface Overview {
  board: BoardInfo;
  boards: BoardInfo[];
  tasks: Task[];
  task: Task | null;
  conversations: { number: number; name: string | null; started_ms: number }[];
  members: Member[];
  records: { member: string; kind: string; source: Source; created_ms: number; text: string }[];
  requests: MemberRequest[];
}

/** What the parts of the board view share. */
interface BoardContext {
  /** The board as it is now, with this task whole. */
  read(task: string): Promise<Overview>;
  /** Writes to the board that is shown, and refreshes it. */
  write(update: Record<string, unknown>): Promise<string>;
  /** Where a result is shown. An MCP App has no such place. */
  runLink?: (id: string) => string;
}
