/** The buttons that raise a simulation's events. One whose event carries values asks for them first. */
import { useMemo, useState } from "preact/hooks";
import { recipeIndexOf } from "../../kernel/recipe-index.js";
import { promptsFor } from "../../members/prompts.js";
import type { AgentName } from "../../model/mission.js";
import type { Type } from "../../model/types.js";
import { externalEventsOf } from "../external-events.js";
import { Form, formFieldOf, useDraft } from "./form.js";
import type { Commandable } from "./parts.js";
import { usePicking } from "./picking.js";

interface Props extends Required<Commandable> {
  /** The only one to perceive it. */
  readonly agent?: AgentName;
}

export function RaiseEvent({ viewing, send, agent }: Props) {
  const { mission, present } = viewing;
  const events = useMemo(() => externalEventsOf(mission), [mission]);
  const [asked, setAsked] = useState<string>();
  const draft = useDraft("event", asked ?? "");
  const types = mission.payloads?.get(asked ?? "") ?? new Map<string, Type>();
  const prompts = promptsFor(types).map((prompt) => ({ ...formFieldOf(prompt), type: types.get(prompt.name) }));
  const fields = usePicking(viewing, prompts, draft);
  if (events.length === 0) return null;
  const isSpent = (event: string) =>
    present.perceived.has(event) &&
    !recipeIndexOf(mission).counted.has(event) &&
    !mission.reactions.some(({ when }) => when === event);
  const choose = (event: string) =>
    mission.payloads?.has(event)
      ? setAsked(event === asked ? undefined : event)
      : send({ verb: "raise", event, agent });
  return (
    <>
      <h4>{agent === undefined ? "Raise an event" : `Raise an event that only ${agent} perceives`}</h4>
      <div class="actions">
        {events.map((event) => (
          <button
            disabled={isSpent(event)}
            aria-expanded={mission.payloads?.has(event) ? event === asked : undefined}
            onClick={() => choose(event)}
          >
            {event}
          </button>
        ))}
      </div>
      {asked !== undefined && (
        <Form
          key={asked}
          fields={fields}
          draft={draft}
          takesFocus
          action={`Raise ${asked}`}
          onSubmit={(texts, onAnswer) =>
            send({ verb: "raise", event: asked, agent, with: texts }, (answer) => {
              onAnswer(answer);
              if (answer.taken) setAsked(undefined);
            })
          }
        />
      )}
    </>
  );
}
