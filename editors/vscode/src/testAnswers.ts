/** What `lodemap.listTests` and `lodemap.runTests` say. Lines start at 0. */

/** The ids from a test's file down to the test. */
export type Lineage = string[];

export interface TestedProject {
  label: string;
  folder: string;
  runner: string;
}

export interface TestFile {
  path: string;
  stamp: string;
  project: string;
  language: string;
  tests: { ids: Lineage; line: number; endLine: number }[];
}

export interface Listing {
  root: string;
  projects: TestedProject[];
  /** Those that are new, or have changed. */
  files: TestFile[];
  gone: string[];
  isComplete: boolean;
}

export interface SourceLine {
  uri: string;
  line: number;
  code: string;
}

export interface Failure {
  /** Empty for a compiler's error. */
  test: string;
  message: string;
  details: string;
  place?: SourceLine;
  stack: SourceLine[];
}

export interface Planned {
  kind: "planned";
  root: string;
  project: string;
  runner: string;
  /** Empty means all. */
  tests: Lineage[];
  isCollected: boolean;
}

export type TestEvent =
  | Planned
  | { kind: "collected"; tests: Lineage[] }
  | { kind: "printed"; text: string }
  | { kind: "started" | "passed" | "skipped"; ids: Lineage; seconds?: number }
  | { kind: "failed" | "broken"; ids: Lineage; seconds?: number; failure: Failure };

export interface Outcome {
  status: string;
  summary: string;
  failures: Failure[];
  parts?: { project: string; status: string; failed?: number; notes?: string[]; output?: string }[];
  note?: string;
  unsaved?: string[];
}
