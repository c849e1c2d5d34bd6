import type { Go } from "../app/place";

export default function TranscriptsScreen(_: { file?: string; go: Go }) {
  return <p>PLACEHOLDER</p>;
}
