/** A new task: its goal, its values, and how urgent it is. */
import { useState } from "preact/hooks";
import { promptsFor } from "../../members/prompts.js";
import type { Command } from "../commands.js";
import { argumentField } from "../feed.js";
import { draftedSubject, Form, formFieldOf, useDraft } from "./form.js";
import type { Send } from "./line.js";
import type { Viewed } from "./parts.js";
import { type TypedField, usePicking } from "./picking.js";

const URGENCY: TypedField[] = [
  { name: "due", label: "Due in", expected: "such as 10min, or empty" },
  { name: "priority", label: "Priority", expected: "0. A higher one goes first" },
];

const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(3)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The goal of a form that was being filled in when the page was left. */
export function draftedGoal({ mission }: Viewed["viewing"]): string | undefined {
  const goal = draftedSubject("task");
  return goal !== undefined && mission.accepts?.has(goal) ? goal : undefined;
}

export function TaskForm({ viewing, send, onClose }: Viewed & { send: Send<Command>; onClose: () => void }) {
  const goals = viewing.mission.accepts!;
  const [action, setAction] = useState(() => draftedGoal(viewing) ?? [...goals.keys()][0]!);
  // If no answer comes, the same id makes it safe to submit again.
  const [id] = useState(newId);
  const draft = useDraft("task", action);
  const takes = goals.get(action)!;
  const values = promptsFor(new Map([...takes].map(([name, { type }]) => [name, type]))).map((prompt) => {
    const { type, fallback } = takes.get(prompt.name)!;
    const expected = prompt.expected + (fallback ? ", or empty" : "");
    return { ...formFieldOf(prompt), name: argumentField(prompt.name), expected, type };
  });
  const fields = usePicking(viewing, [...values, ...URGENCY], draft);
  const close = () => {
    draft.clear();
    // The form must be drawn once more, to forget its draft.
    setTimeout(onClose);
  };
  return (
    <div class="task-form">
      <label>
        Goal{" "}
        <select value={action} onChange={({ currentTarget }) => setAction(currentTarget.value)}>
          {[...goals.keys()].map((goal) => (
            <option>{goal}</option>
          ))}
        </select>
      </label>
      <Form
        {...{ fields, draft }}
        action="Submit"
        onSubmit={(texts, onAnswer) => {
          send({ verb: "submit", id, action, texts }, (answer) => {
            onAnswer(answer);
            if (answer.taken) close();
          });
        }}
      >
        <button type="button" onClick={close}>
          Close
        </button>
      </Form>
    </div>
  );
}
