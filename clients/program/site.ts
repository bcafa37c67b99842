import type { Readable } from 'node:stream';
import type { Ending } from '../../adapters/processes/tree.ts';
import type { Instance } from '../instance.ts';
import type { Question } from './question.ts';

export type Variables = Record<string, string>;

/** One run of a command of a program file, with every process that it starts. */
export interface Job
  extends Pick<Instance, 'setClockOffset' | 'readClock' | 'kill'>, Required<Pick<Instance, 'pause'>> {
  /** What it prints, through one pseudo-terminal. It ends soon after the job does. */
  output: Readable;
  /** Resolves once its main process has ended. The rest is then killed, which `kill` waits for. */
  ended: Promise<Ending>;
  /** For how long it or its terminal was kept from running since this was last called, where that is known. */
  starvedMs?(): number;
  /** Sends SIGTERM. */
  terminate(): void;
}

export interface JobOptions {
  movableClock?: boolean;
  /** Is asked if the command succeeds while processes that it started run on. If so, they are the job from then on. */
  mayHaveDetached?(this: void): boolean;
}

/** Where one client's copies run: on this machine, or in containers. */
export interface Site {
  /** Replaces the folder that it made last by a new one with these files, and returns its path as a command sees it. */
  newFolder(files: Record<string, string>): Promise<string>;
  start(command: string, variables: Variables, options?: JobOptions): Promise<Job>;
  /** For a command that runs beside `job`. */
  question(command: string, variables: Variables, job: Job): Promise<Question>;
  close(): Promise<unknown>;
}
