/**
 * Judges a command without running it. The runtime to protect is this process.
 *
 * It never rejects: whatever keeps guardctl from answering in time is a denial.
 *
 * @example
 * const decision = await check(command, { cwd });
 * if (decision.denied) return decision.reason; // give this to the model, and do not run the command
 */
export function check(command: string, options?: Options): Promise<Decision>;

/** Ends the `guardctl serve` child now, rather than at exit. A later check starts another. */
export function close(): Promise<void>;

/** Returns the native guardctl of this platform's package, or else that on PATH. It throws if there is neither. */
export function programPath(): string;

export type Shell = "bash" | "sh" | "zsh" | "powershell" | "cmd";
export type Language = "python" | "javascript" | "typescript" | "perl" | "ruby" | "php";
export type Kind = "shell" | "code" | "runtime_code" | "file_edit" | "signal";

export interface Options {
  /** Where the command will run; by default this process's directory. */
  cwd?: string | undefined;
  /** The environment that it will get; by default this process's. */
  env?: Record<string, string | undefined> | undefined;
  /** By default bash. */
  dialect?: Shell | Language | undefined;
  /** By default shell. */
  kind?: Kind | undefined;
  /** The conversation's id. */
  session?: string | undefined;
  /** Whether the conversation is over, so that what it started counts as leftovers. */
  endsSession?: boolean | undefined;
  /** The shell that will run the command, if it persists between commands. */
  shellPid?: number | undefined;
  /** The process to protect; by default this one. */
  runtimePid?: number | undefined;
  /** Whether the command starts in a process group of its own. */
  ownProcessGroup?: boolean | undefined;
  /** The name of a known runtime, which selects its process profile. */
  runtime?: string | undefined;
  /** A label for the log. */
  tool?: string | undefined;
  /** For file_edit: the file, and whether it is removed instead. */
  path?: string | undefined;
  delete?: boolean | undefined;
  /** For signal: the PID as kill(2) reads it, and a name or number. */
  pid?: number | undefined;
  signal?: string | undefined;
  /** In milliseconds; by default a minute. */
  timeout?: number | undefined;
}

/** The verdict on a request. Text that does not apply is empty. */
export interface Decision {
  /** Whether the command must not run. */
  denied: boolean;
  /** Allow means no objection, and never an approval. */
  verdict: "allow" | "deny";
  /** A denial, written for the model. */
  reason: string;
  /** The whole command with only the refused kill replaced. It passes the guard. */
  retry: string;
  /** A command that stops only the agent's own matches. */
  suggestion: string;
  denials: Denial[];
  /** What added policy warns of, without denying. */
  policy_warnings: Denial[];
  effects: Effect[];
  gaps: Gap[];
  failures: Failure[];
  /** Troubles that changed no verdict. Show them to the user. */
  warnings: string[];
  /** The request's JSON, with its defaults filled in and without its environment. */
  request?: Record<string, unknown>;
  /** Set if the decision was logged, for `guardctl explain --id`. */
  id?: string;
  time?: string;
  version: number;
}

/** One rule's objection. */
export interface Denial {
  rule: string;
  message: string;
  /** An index into the decision's effects. */
  effect?: number;
  pids?: number[];
}

/** One thing that a request could do to processes. */
export interface Effect {
  action: string;
  signal?: string;
  words: string;
  origin: string;
  selector: { kind: string; value: string };
  route: Step[];
  /** False when the targets may be incomplete. */
  resolved: boolean;
  targets: Target[];
  work_follows: boolean;
}

/** One place that an effect came through. */
export interface Step {
  via: string;
  file?: string;
  line?: number;
}

/** A process that an effect would hit. */
export interface Target {
  pid: number;
  started?: string;
  name: string;
  argv: string[];
  user?: string;
  role: string;
  owner?: string;
  in_project?: boolean;
  why?: string;
  swept: boolean;
  sweep?: number;
  client?: boolean;
  listener?: boolean;
  interpreter?: boolean;
  planned?: boolean;
  ports?: number[];
}

/** A place where the analyser gave up. */
export interface Gap {
  cause: string;
  message: string;
  origin: string;
  route: Step[];
  names_kill: boolean;
}

/** Something that kept a request from being judged in full. */
export interface Failure {
  kind: string;
  message: string;
  names_kill?: boolean;
}
