import type { GuaranteeAdvice } from '../../checker/judgement.ts';

export const advice = {
  'runs-once': {
    promise: 'A task runs once, however often it is deployed.',
    meaning: 'Two copies of a task write the same output.',
    cause: 'The worker starts whatever it is sent.',
    remedy: 'Have the worker remember its tasks, and answer a repeated deploy with success.',
  },
  'at-most-one-restore': {
    promise: 'A failover restores the pipeline once at most, and never if the worker had the task.',
    meaning: 'A change of master throws away the progress of a healthy job.',
    cause: 'A repeated deploy is rejected, and the master takes that for a failed task.',
    remedy: 'Make the deploy idempotent, and restore only for a task that the worker does not have.',
  },
  'no-visible-failure': {
    promise: 'A change of master never shows as a failure of the job.',
    meaning: 'Users are alerted to a job that was healthy, or lose it.',
    cause: 'The new master treats an error of its own recovery as one of the job.',
    remedy: 'Ask the worker before judging a task that is stored as DEPLOYING.',
  },
  'job-finishes': {
    promise: 'The job finishes, with the output of every task.',
    meaning: 'A job hangs after a failover, or reports success with data missing.',
    cause: 'The new master skipped a task that was stored as DEPLOYING, or no master took over.',
    remedy: 'Resume every task that is not known to be on the worker.',
  },
} satisfies Record<string, GuaranteeAdvice>;
