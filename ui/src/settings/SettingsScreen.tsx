import type { Go } from "../app/place";
import type { Overview, ProjectId } from "../shell";

export default function SettingsScreen(_: { overview: Overview; project?: ProjectId; go: Go }) {
  return <p>PLACEHOLDER</p>;
}
