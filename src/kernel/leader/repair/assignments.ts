/** Holds the roles of a plan against the agents that an operator has chosen for them. */
import { actionOf, labelOf } from "../../../protocol/paths.js";
import type { RoleRecord } from "../../../protocol/records.js";
import type { Snapshot } from "./snapshot.js";

export class Assignments {
  /** The roles and agents of which this leader has said that they do not go together. */
  private readonly refused = new Set<string>();

  /** Gives the reason to free a role, if there is one: it is to go to another agent, or its holder is to have another. */
  overrule(snapshot: Snapshot): (role: RoleRecord) => string | undefined {
    const { context, ledger } = snapshot;
    const { id, graph, record } = snapshot.plan;
    // An absent holder may be at an autonomous step.
    const isMovable = (role: RoleRecord): boolean =>
      role.state === "held" && ledger.roster.has(role.holder ?? "") && snapshot.unfinished(role).length > 0;
    const overruled = record.roles.filter((role) => {
      const member = snapshot.assignee(role.name);
      if (member === undefined || member === role.holder || !isMovable(role)) return false;
      if (snapshot.job(snapshot.unfinished(role)).candidates[0]?.holder === member) return true;
      const key = `${role.name} ${member}`;
      if (!snapshot.informed || this.refused.has(key)) return false;
      this.refused.add(key);
      context.trace({ kind: "unassigned", action: actionOf(id), plan: id, role: labelOf(role.name), member });
      return false;
    });
    return (role) => {
      const isInTheWay = ({ name }: RoleRecord): boolean =>
        snapshot.assignee(name) === role.holder &&
        snapshot.assignee(role.name) !== role.holder &&
        graph.clash(graph.stepsOf(name), graph.stepsOf(role.name));
      const cause = isMovable(role) ? overruled.find((other) => other === role || isInTheWay(other)) : undefined;
      return cause && `an operator gave ${labelOf(cause.name)} to ${snapshot.assignee(cause.name)}`;
    };
  }
}
