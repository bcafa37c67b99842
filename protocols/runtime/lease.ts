import { acquire, type OwnedLease, heartbeat, release } from '../../workloads/lease-operations.ts';
import type { Actor } from './actor.ts';
import { trustedTtls } from './protocol.ts';
import type { Participants } from './participants.ts';

/** An actor's side of one lease. */
export class ActorLease {
  readonly #actor: Actor;
  readonly #participants: Participants;
  readonly #key: string;
  #grant: OwnedLease | undefined;
  #trustedUntil = 0;

  constructor(actor: Actor, participants: Participants, key: string) {
    this.#actor = actor;
    this.#participants = participants;
    this.#key = key;
  }

  /** The grant, if the actor may rely on it now. */
  held(): OwnedLease | undefined {
    return this.#actor.now() < this.#trustedUntil ? this.#grant : undefined;
  }

  /** Renews the lease, or asks for it under a fresh owner id, so that no late release can end a newer grant. */
  async poll(): Promise<void> {
    const actor = this.#actor;
    const until = actor.now() + trustedTtls * actor.ttlMs;
    const grant = this.held();
    if (grant) {
      const answer = await heartbeat(actor, grant);
      if (answer === 'lost') this.#grant = undefined;
      // A lease that ran out while its renewal was under way stays lost, because the actor may have stopped its work.
      if (answer !== 'renewed' || !this.held()) return;
    } else {
      this.#grant = undefined;
      this.#grant = await acquire(actor, this.#key, `${actor.name}-${this.#participants.serial()}`, actor.ttlMs);
    }
    this.#trustedUntil = until;
  }

  async release(): Promise<void> {
    const grant = this.#grant;
    this.#grant = undefined;
    if (grant) await release(this.#actor, grant);
  }
}
