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
      {roles
        .slice(0, MOST_LISTED)
        .map(({ plan, role, agents, able, isShareable, assigned, steps, why, lengthM, doubt }, index) => {
          const [holder = "", ...others] = agents;
          const titles = steps.map(titleOf).join(", ");
          const present = able.filter((name) => !viewing.whole.robots.get(name)?.givenUp);
          const canShare = isShareable && holder !== "" && present.length > 1;
          const chosen = canShare && !assigned ? "" : holder;
          const choices = [...new Set([...(canShare ? [""] : []), chosen, ...present])];
          return (
            <>
              {plan !== roles[index - 1]?.plan && <h4>{titleOf(plan)}</h4>}
              <label class="role">
                <b>{role}</b>
                <select
                  aria-label={`Who takes ${role}`}
                  disabled={!send || choices.length < 2}
                  value={chosen}
                  onChange={({ currentTarget }) => {
                    send!({ verb: "assign", role, agent: currentTarget.value || undefined });
                    // It shows what the team says, and not what was asked for.
                    currentTarget.value = chosen;
                  }}
                >
                  {choices.map((name) => (
                    <option value={name}>{name || (canShare ? "shared out" : "nobody")}</option>
                  ))}
                </select>
                <small>
                  {[
                    titles !== role && titles,
                    others.length > 0 && `with ${others.join(", ")}`,
                    lengthM > 0 && `${Math.round(lengthM)} m`,
                    canShare ? assigned && "takes every one" : why,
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
