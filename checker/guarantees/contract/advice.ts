import type { GuaranteeAdvice } from '../../judgement.ts';
import type { Rule } from './rules.ts';

const raced = 'The check and the write are separate steps, and another client got in between.';

export const advice: Record<Rule, GuaranteeAdvice> = {
  'fresh-reads': {
    promise: 'A read sees every change that was confirmed before it began.',
    meaning: 'A node can read a former owner just after a handover, and act on it.',
    cause: 'Reads come from a cache or a replica that is filled in the background.',
    remedy: "Use the store's consistent reads, or let a CAS confirm what a read saw before acting on it.",
  },
  'conditional-writes': {
    promise: 'A CAS succeeds exactly when the key has the expected value.',
    meaning: 'A node can overwrite an owner that it never saw, or be wrong about whether it won.',
    cause: 'The server or the client ignores the expected value, or misreports the result.',
    remedy:
      'Check that the comparison reaches the server and that this version honours it. Elect no owner with it until then.',
  },
  'delete-result': {
    promise: 'A delete says whether the key existed.',
    meaning: 'Several nodes can each believe that they were the one to remove a key.',
    cause: 'The store answers a delete with success, whether or not there was anything to remove.',
    remedy: "Decide nothing by a delete's answer: claim the key with a CAS first.",
  },
  'cas-after-delete': {
    promise: 'A CAS that expects a value fails on a deleted key.',
    meaning: 'A former owner can bring back a key that was deleted, and own it again.',
    cause: 'The store inserts an absent key without looking at the expected value.',
    remedy: 'Write a tombstone value instead of deleting, so that a CAS always has something to compare.',
  },
  'one-creator': {
    promise: 'Of the clients that race to create a key, exactly one is told that it won.',
    meaning: 'Nodes that start together can each become the first owner.',
    cause: raced,
    remedy: 'Use an atomic create. Without one, create the key beforehand and elect by a CAS on its value.',
  },
  'one-cas-winner': {
    promise: 'Of the clients that race to replace one value, exactly one is told that it won.',
    meaning: 'Two nodes can take over from the same owner.',
    cause: raced,
    remedy: "Use the store's own transaction or script, so that the comparison and the write are one step.",
  },
  'empty-values': {
    promise: 'An empty value is told apart from an absent key.',
    meaning: 'A key that holds the empty string looks free, or a free key looks taken.',
    cause: 'The store or the client turns one into the other.',
    remedy: 'Wrap values, for example in JSON, so that none is empty.',
  },
  'prefix-scans': {
    promise: 'A scan returns just the keys under its prefix, whoever wrote them.',
    meaning: 'Nodes disagree about who the members are, and so share out the work differently.',
    cause: "The scan reads the client's own cache, stops after one page, or takes the prefix for a pattern.",
    remedy: 'Scan on the server, through every page, and escape the prefix.',
  },
  'distinct-keys': {
    promise: 'Keys that differ only in punctuation stay apart.',
    meaning: 'Two things share one key, so the owner of one can evict the owner of the other.',
    cause: 'Characters that the store forbids are all replaced by the same one.',
    remedy: 'Encode keys reversibly, as percent-encoding does.',
  },
  unicode: {
    promise: 'Text beyond ASCII comes back as it was written.',
    meaning: 'An owner whose name is not ASCII fails to recognise its own entry.',
    cause: 'The text is converted or normalised on its way.',
    remedy: 'Use UTF-8 at every step, or encode keys and values as ASCII.',
  },
  'large-values': {
    promise: 'A large value comes back whole.',
    meaning: 'A large assignment is accepted, and read back damaged.',
    cause: 'A size limit cuts the value instead of refusing it.',
    remedy: "Refuse values past the store's limit in the client.",
  },
};
