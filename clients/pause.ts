/** Holds back what a client does in this process, for as long as it is paused. */
export class Pause {
  /** Present only during a pause. */
  #held: (() => void)[] | undefined;

  get active(): boolean {
    return this.#held !== undefined;
  }

  /** The function that it returns ends the pause, and returns whether anything was held back. */
  begin(): () => boolean {
    const held: (() => void)[] = (this.#held = []);
    return () => {
      this.#held = undefined;
      for (const step of held) this.defer(step);
      return held.length > 0;
    };
  }

  /** Takes `step` now, or when the pause ends. */
  defer(step: () => void): void {
    if (this.#held) this.#held.push(step);
    else step();
  }

  /** During a pause, returns its end. */
  ended(): Promise<void> | undefined {
    return this.#held && new Promise((resume) => this.defer(resume));
  }
}
