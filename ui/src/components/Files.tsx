import type { FileChange } from "../shell";
import { count } from "../text/format";

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <small className="end figures">
      {added > 0 && <span className="ok">+{added}</span>}{" "}
      {removed > 0 && <span className="bad">−{removed}</span>}
    </small>
  );
}

function FileRow({ file }: { file: FileChange }) {
  return (
    <div className="row file">
      <code className="clip" title={file.path}>
        {file.path}
      </code>
      {file.binary ? <small className="end dim">binary</small> : <LineCounts {...file} />}
    </div>
  );
}

export function Files({ files, most }: { files: FileChange[]; most: number }) {
  return (
    <>
      {files.slice(0, most).map((file) => (
        <FileRow key={file.path} file={file} />
      ))}
      {files.length > most && (
        <small className="dim">and {count(files.length - most, "more file")}</small>
      )}
    </>
  );
}
