import type { Actions } from "../piece/useActions";
import type { PieceView, TaskView } from "../shell";

export type PieceDialogProps = { piece: PieceView; actions: Actions; onClose: () => void };

export type TaskDialogProps = PieceDialogProps & { task: TaskView };
