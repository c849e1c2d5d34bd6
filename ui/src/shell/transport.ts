// How the UI talks to the engine. Another transport has only these two functions to provide.

import { type Change, type Connection, commands, events, type Signatures } from "./bindings";

type Name = keyof Signatures;
type Fields<N extends Name> = Signatures[N][0] extends null ? [] : [Signatures[N][0]];
type Reply<N extends Name> = Signatures[N][1];

/** Sends a request to the engine, and resolves to its reply or rejects with a `Refusal`. */
export const call = <N extends Name>(name: N, ...[fields]: Fields<N>) =>
  commands.call({ [name]: fields ?? null }) as Promise<Reply<N>>;

/** Subscribes to the engine's changes and to the connection's state, starting with the current one. */
export async function watchEngine(
  onConnection: (connection: Connection) => void,
  onChanges: (changes: Change[]) => void,
) {
  let hasEvent = false;
  await Promise.all([
    events.changes.listen((event) => onChanges(event.payload)),
    events.connection.listen((event) => {
      hasEvent = true;
      onConnection(event.payload);
    }),
  ]);
  const current = await commands.getConnection();
  if (!hasEvent) onConnection(current);
}
