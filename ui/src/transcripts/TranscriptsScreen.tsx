import type { Go } from "../app/place";
import { FileView } from "./FileView";
import { SavedList } from "./SavedList";
import "./transcripts.css";

export function TranscriptsScreen({ file, go }: { file?: string; go: Go }) {
  const open = (file?: string) => go({ view: "transcripts", file });
  return file ? <FileView key={file} path={file} open={open} /> : <SavedList open={open} />;
}
