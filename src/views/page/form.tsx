/** A form whose faults are shown at their fields, which Enter submits, and whose typing outlasts a reload. */
import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Prompt } from "../../members/prompts.js";
import type { Faults } from "../../operator/responder.js";
import type { Answer } from "./line.js";

type Texts = Readonly<Record<string, string>>;

export interface FormField {
  readonly name: string;
  readonly label: string;
  /** What to type: "a length, such as 30m". */
  readonly expected?: string;
  /** The only answers that there are. */
  readonly options?: readonly string[];
  readonly maxLength?: number;
  /** The next click on the map goes into it. */
  readonly isPicked?: boolean;
  readonly onFocus?: () => void;
}

/** `SwapBattery` as "Swap battery". */
export function spaced(name: string): string {
  const words = name
    .replaceAll("_", " ")
    .replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (first) => ` ${first.toLowerCase()}`);
  return words.replace(/^\p{Ll}/u, (first) => first.toUpperCase());
}

export const formFieldOf = ({ name, expected, isFlag }: Prompt): FormField => ({
  name,
  label: spaced(name),
  expected,
  options: isFlag ? ["yes", "no"] : undefined,
});

/** What has been typed into a form, by field. */
export interface Draft {
  readonly texts: Texts;
  enter(name: string, text: string): void;
  clear(): void;
}

/** The browser keeps one draft for each `form`: that of its latest `subject`, such as a task's id. */
export function useDraft(form: string, subject: string): Draft {
  const key = keyOf(form);
  const [kept, setKept] = useState(() => stored(key));
  const texts = kept?.subject === subject ? kept.texts : {};
  const keep = (change: (texts: Texts) => Texts) =>
    setKept((last) => store(key, { subject, texts: change(last?.subject === subject ? last.texts : {}) }));
  return { texts, enter: (name, text) => keep((last) => ({ ...last, [name]: text })), clear: () => keep(() => ({})) };
}

/** The subject of the form's draft, if anything has been typed into it. */
export function draftedSubject(form: string): string | undefined {
  const kept = stored(keyOf(form));
  return kept && Object.values(kept.texts).some(Boolean) ? kept.subject : undefined;
}

const keyOf = (form: string) => `muster-form ${form}`;

interface Kept {
  readonly subject: string;
  readonly texts: Texts;
}

function stored(key: string): Kept | undefined {
  try {
    return (JSON.parse(localStorage.getItem(key) ?? "null") as Kept | null) ?? undefined;
  } catch {
    return undefined;
  }
}

function store(key: string, kept: Kept): Kept {
  try {
    localStorage.setItem(key, JSON.stringify(kept));
  } catch {
    // A browser that allows no storage keeps the draft only until a reload.
  }
  return kept;
}

interface Props {
  readonly fields: readonly FormField[];
  readonly draft: Draft;
  /** The submit button's words and class. */
  readonly action: string;
  readonly look?: string;
  /** For a form that a click has opened. */
  readonly takesFocus?: boolean;
  /** Has a text for every field. The draft is cleared once the answer says that it was taken. */
  readonly onSubmit: (texts: Texts, onAnswer: (answer: Answer) => void) => void;
  /** Further buttons, each with `type="button"`. */
  readonly children?: ComponentChildren;
}

export function Form({ fields, draft, action, look = "primary", takesFocus, onSubmit, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const isSending = useRef(false);
  const [refused, setRefused] = useState<{ texts: Texts; faults: Faults }>();
  const texts = Object.fromEntries(fields.map(({ name }) => [name, own(draft.texts, name) ?? ""]));
  useEffect(() => {
    const first = form.current!.querySelector<HTMLElement>(refused ? "[aria-invalid=true]" : "input, select");
    if (!first || !(refused ?? takesFocus)) return;
    first.focus();
    (refused ? first.parentElement : form.current)!.scrollIntoView({ block: "nearest" });
  }, [refused]);
  const submit = (event: Event) => {
    event.preventDefault();
    if (isSending.current) return;
    isSending.current = true;
    onSubmit(texts, ({ taken, faults = {} }) => {
      isSending.current = false;
      setRefused({ texts, faults });
      if (taken) draft.clear();
    });
  };
  return (
    <form class="form" ref={form} onSubmit={submit}>
      {fields.map((field) => (
        <Field
          key={field.name}
          field={field}
          text={texts[field.name]!}
          fault={
            refused && refused.texts[field.name] === texts[field.name] ? own(refused.faults, field.name) : undefined
          }
          onInput={(text) => draft.enter(field.name, text)}
        />
      ))}
      <div class="actions">
        <button type="submit" class={look}>
          {action}
        </button>
        {children}
      </div>
    </form>
  );
}

/** A field may be called "constructor". */
const own = (texts: Texts, name: string) => (Object.hasOwn(texts, name) ? texts[name] : undefined);

function Field(props: { field: FormField; text: string; fault?: string; onInput: (text: string) => void }) {
  const { field, text, fault } = props;
  const id = useId();
  const control = {
    id,
    name: field.name,
    value: text,
    class: field.isPicked ? "picked" : undefined,
    onFocus: field.onFocus,
    "aria-invalid": fault !== undefined,
    "aria-describedby": `${id}-fault`,
    onInput: (event: { currentTarget: { value: string } }) => props.onInput(event.currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{field.label}</label>
      {field.options ? (
        <select {...control}>
          {["", ...field.options].map((option) => (
            <option>{option}</option>
          ))}
        </select>
      ) : (
        <input {...control} type="text" autocomplete="off" placeholder={field.expected} maxLength={field.maxLength} />
      )}
      {fault !== undefined && (
        <p id={`${id}-fault`} class="fault" role="alert">
          {fault}
        </p>
      )}
    </div>
  );
}
