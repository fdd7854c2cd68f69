import type { Message } from "./python/calls";

/** Why something could not be done, in a sentence for the user. */
export class Problem extends Error {
  constructor(readonly said: Message) {
    super(said.text);
  }

  static of(text: string): Problem {
    return new Problem({ text, choices: [], rows: [] });
  }

  naming(file: string): Problem {
    const { text } = this.said;
    return text.includes(file) ? this : new Problem({ ...this.said, text: `${file}: ${text}` });
  }
}

export function messageOf(error: unknown): Message {
  if (error instanceof Problem) return error.said;
  console.error(error);
  return Problem.of(`The page failed, through a fault of its own (${error}).`).said;
}
