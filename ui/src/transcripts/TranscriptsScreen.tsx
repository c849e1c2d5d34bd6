import type { Navigate } from "../app/route";
import { FileView } from "./FileView";
import { SavedList } from "./SavedList";
import "./transcripts.css";

export function TranscriptsScreen({ file, navigate }: { file?: string; navigate: Navigate }) {
  const open = (file?: string) => navigate({ view: "transcripts", file });
  return file ? <FileView key={file} path={file} open={open} /> : <SavedList open={open} />;
}
