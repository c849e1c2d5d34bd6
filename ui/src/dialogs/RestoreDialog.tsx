import { useState } from "react";
import { Banner } from "../components/Banner";
import { FormDialog } from "../components/FormDialog";
import { PathField } from "../components/PathField";
import { call, desktop, platform } from "../shell";
import type { TaskDialogProps } from "./props";

type Props = TaskDialogProps & { snapshot: string; label: string };

export function RestoreDialog({ piece, task, snapshot, label, onClose }: Props) {
  const name = `${task.id} ${label.toLowerCase()}`.replace(/[^\p{L}\p{N}]+/gu, "-");
  const [folder, setFolder] = useState(`${piece.repo}-${name}`);
  const [restored, setRestored] = useState<string | null>(null);
  const run = async () => {
    const absolute = await platform.resolvePath(folder.trim(), null);
    await call("RestoreSnapshot", { project: piece.project, snapshot, folder: absolute });
    setRestored(absolute);
  };
  const pick = async () => {
    const parent = await desktop?.pickFolder("Choose where to make the new folder");
    return parent ? `${parent}/${name}` : null;
  };
  return (
    <FormDialog
      title={`Restore ${label} of Task ${task.position}`}
      text="Its snapshot is checked out into a new folder. The task and your checkout stay as they are."
      submit={restored === null && { label: "Restore", disabled: !folder.trim(), run }}
      onClose={onClose}
    >
      {restored === null ? (
        <PathField
          label="New folder"
          path={folder}
          onType={setFolder}
          pick={desktop ? pick : undefined}
        />
      ) : (
        <Banner tone="ok" title="The snapshot is checked out">
          <code>{restored}</code>
        </Banner>
      )}
    </FormDialog>
  );
}
