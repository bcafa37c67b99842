import { advice as ownershipAdvice } from '../../checker/guarantees/ownership/advice.ts';
import type { GuaranteeAdvice } from '../../checker/judgement.ts';

export const advice = {
  'exclusive-grants': ownershipAdvice['exclusive-grants'],
  'only-active-contend': {
    promise: 'Only an active broker asks for the lock.',
    meaning: 'A passive backup can hold the lock while nobody serves.',
    cause: 'The coordinator starts with the process, and not with the activation.',
    remedy: 'Start polling on activation, and stop on deactivation.',
  },
  'stays-out-until-started': {
    promise: 'A coordinator that is stopped, or was never started, leaves the lock alone.',
    meaning: 'The standby data centre takes over against the will of the operator.',
    cause: 'auto-start is ignored, or a second start left a poller that the stop does not know of.',
    remedy: 'Make start and stop idempotent, with one poller at most.',
  },
  'serves-only-while-holding': {
    promise: 'A broker serves only while it holds the lock.',
    meaning: 'Both data centres accept messages, and their journals diverge.',
    cause: 'Giving up or losing the lock does not pause the acceptors.',
    remedy: 'Pause all that is bound to the lock before releasing it, and when it cannot be renewed in time.',
  },
  'commands-audited': {
    promise: 'Every start and stop is on record, and one for an unknown lock is rejected.',
    meaning: 'Nobody can tell who moved the traffic, or a mistyped command seems to have worked.',
    cause: 'One of the commands skips the audit log, or the lookup of the name.',
    remedy: 'Audit each command before it acts, and fail on a name that is not configured.',
  },
  recovers: {
    ...ownershipAdvice.recovers,
    anomalies: {
      'nobody-serves': {
        meaning: 'Clients find no broker, although one could serve.',
        cause: 'A broker that cannot serve holds the lock, or an activated backup never began to poll.',
        remedy: 'Poll from activation on, and release the lock on every stop and deactivation.',
      },
    },
  },
} satisfies Record<string, GuaranteeAdvice>;
