// What the server sends (src/views.rs), and what the scripts share.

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
  runs: { runs: RunSummary[]; older: number | null };
  run: Run;
  source: { text: string; changed: boolean };
  board: Overview;
  usage: {
    usage: Totals & { days: number; by_day: DayUsage[] };
    budget: { limit: number; used: number; reserved: number; remaining: number };
  };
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
  file: string | null;
  files: number;
  quotes: number;
  warnings: number;
  cached: boolean;
  worker: string;
}

interface Quote {
  source: string;
  line: number;
  quote: string;
  occurrences?: number;
  value?: unknown;
}

interface Spent {
  calls: number;
  input_tokens: number | null;
  output_tokens: number | null;
  credits: number | null;
}

interface Run {
  created_ms: number;
  kind: string;
  status: RunStatus;
  /** What an agent task changed in its copy. */
  patch: { state: string; diff: string } | null;
  instruction: string;
  files: string[];
  builds_on: string[];
  parts: { spans: { source: string; line: number; end_line: number }[]; quotes: number; unread?: string }[];
  warnings: string[];
  outcome: {
    id: string;
    answer: string;
    evidence: Quote[];
    items: Quote[];
    rejected: { source: string; quote: string; reason: string }[];
    coverage: { parts: number; read: number };
    cached: boolean;
    worker: string;
    model: string | null;
    usage: Spent;
  };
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
