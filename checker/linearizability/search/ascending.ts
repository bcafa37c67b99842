/** Whether every member of one ascending list is in another. */
export function isSubset(few: readonly number[], many: readonly number[]): boolean {
  if (few === many) return true;
  let at = 0;
  for (let wanted = 0; wanted < few.length; wanted++, at++) {
    while (at < many.length && many[at] < few[wanted]) at++;
    if (at === many.length || many[at] !== few[wanted]) return false;
  }
  return true;
}

/** An ascending list with one more member. */
export function withMember(members: readonly number[], member: number): number[] {
  const grown = [...members, member];
  for (let at = members.length; at > 0 && grown[at - 1] > member; at--) {
    grown[at] = grown[at - 1];
    grown[at - 1] = member;
  }
  return grown;
}
