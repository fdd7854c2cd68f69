import type { ComponentChildren } from "preact";
import type { Changes, Message } from "../python/calls";
import { Icon, type IconName } from "./Icon";
import { Scroller } from "./Scroller";

export type Choose = (choice: Changes) => void;

const KINDS = {
  error: { icon: "fail", word: "Problem" },
  warning: { icon: "warning", word: "Warning" },
  note: { icon: "info", word: "Note" },
} satisfies Record<string, { icon: IconName; word: string }>;

interface Props {
  kind: keyof typeof KINDS;
  message: Message;
  choose?: Choose;
  dismiss?: () => void;
  children?: ComponentChildren;
}

/** A sentence from Python, with the rows in question and the choices that it offers. */
export function Notice({ kind, message, choose, dismiss, children }: Props) {
  const { icon, word } = KINDS[kind === "error" && message.choices.length ? "warning" : kind];
  return (
    <div class={`notice ${icon}`}>
      <Icon name={icon} />
      <div class="row">
        <p>
          <span class="unseen">{word}: </span>
          {message.text}
        </p>
        {message.rows.length > 0 && <Rows rows={message.rows} />}
        {choose && <Choices message={message} choose={choose} />}
        {children}
      </div>
      {dismiss && (
        <button type="button" class="quiet" aria-label="Dismiss" onClick={dismiss}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

export function Notices({ messages, ...each }: Omit<Props, "message"> & { messages: Message[] }) {
  if (!messages.length) return null;
  return (
    <div class="notices">
      {messages.map((message) => (
        <Notice key={message.text} message={message} {...each} />
      ))}
    </div>
  );
}

export function Choices({ message, choose }: { message: Message; choose: Choose }) {
  if (!message.choices.length) return null;
  return (
    <div class="row">
      {message.choices.map(({ label, options }) => (
        <button key={label} type="button" class="small" onClick={() => choose(options)}>
          {label}
        </button>
      ))}
    </div>
  );
}

function Rows({ rows }: Pick<Message, "rows">) {
  return (
    <Scroller label="The rows in question">
      <table class="excerpt">
        <tbody>
          {rows.map(({ number, cells, in_question }) => (
            <tr key={number} class={in_question ? "in-question" : ""}>
              <th scope="row">
                {number}
                {in_question && <span class="unseen">, in question</span>}
              </th>
              {cells.map((cell, at) => (
                <td key={at}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
