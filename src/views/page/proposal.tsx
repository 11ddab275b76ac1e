/** The allocation that the team proposes, for an operator to approve, change or reject. */
import type { ProposedRole } from "../../operator/proposal.js";
import { titleOf } from "../../protocol/paths.js";
import type { Commandable } from "./parts.js";

const MOST_LISTED = 200;

interface Props extends Commandable {
  readonly roles: readonly ProposedRole[];
}

export function Proposal({ viewing, roles, send }: Props) {
  return (
    <>
      <p class="hint">Nothing has moved. Dashes on the map show each vehicle's waypoints.</p>
      {roles.slice(0, MOST_LISTED).map(({ plan, role, agents, able, steps, why, lengthM, doubt }, index) => {
        const [holder = "", ...others] = agents;
        const titles = steps.map(titleOf).join(", ");
        const choices = [...new Set([holder, ...(able.length > 0 ? able : viewing.whole.robots.keys())])];
        return (
          <>
            {plan !== roles[index - 1]?.plan && <h4>{titleOf(plan)}</h4>}
            <label class="role">
              <b>{role}</b>
              <select
                aria-label={`Who takes ${role}`}
                disabled={!send || choices.length < 2}
                value={holder}
                onChange={({ currentTarget }) => {
                  send!({ verb: "assign", role, agent: currentTarget.value });
                  // It shows what the team says, and not what was asked for.
                  currentTarget.value = holder;
                }}
              >
                {choices.map((name) => (
                  <option value={name}>{name || "nobody"}</option>
                ))}
              </select>
              <small>
                {[
                  titles !== role && titles,
                  others.length > 0 && `with ${others.join(", ")}`,
                  lengthM > 0 && `${Math.round(lengthM)} m`,
                  why,
                  doubt,
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </small>
            </label>
          </>
        );
      })}
      {roles.length > MOST_LISTED && <p class="hint">muster plan lists {roles.length - MOST_LISTED} more roles.</p>}
    </>
  );
}
