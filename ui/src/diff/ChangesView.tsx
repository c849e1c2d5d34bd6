import type { PieceView } from "../shell";

export function ChangesView(_: { piece: PieceView; task: string | null; attempt: number | null }) {
  return <p>PLACEHOLDER</p>;
}
