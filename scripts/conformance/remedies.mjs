// What a user should do about a broken cell, written after examining its violation. The first entry that matches the
// table's id and the row's "workload guarantee" counts. A cell without one gets the report's general advice.
export const remedies = [];
