import { useQuery } from "@tanstack/react-query";
import { ChevronLeft } from "lucide-react";
import { useMemo } from "react";
import { Toolbar } from "../agent/Toolbar";
import { useViewer } from "../agent/useViewer";
import { Viewer } from "../agent/Viewer";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { call, type TranscriptSource } from "../shell";
import { factsOf, fileName } from "./facts";

type Props = { path: string; open: (file?: string) => void };

export function FileView({ path, open }: Props) {
  const about = useQuery({
    queryKey: ["saved-transcript", path],
    queryFn: () => call("ListTranscripts", { words: "", most: 1, file: path }),
    gcTime: 0,
  });
  const conversation = about.data?.conversations[0];
  const title = conversation?.title ?? fileName(path);
  return (
    <div className="screen">
      <header className="row agent-header">
        <Button variant="quiet" className="dim crumb" autoFocus onClick={() => open()}>
          <ChevronLeft size={14} />
          Transcripts
        </Button>
        <span className="dim">/</span>
        <h1 className="clip" title={title}>
          {title}
        </h1>
        {conversation && <span className="dim end">{factsOf(conversation)}</span>}
      </header>
      <Loaded query={about} what="the transcript">
        {() => <Opened path={path} open={open} />}
      </Loaded>
    </div>
  );
}

function Opened({ path, open }: Props) {
  const source = useMemo<TranscriptSource>(() => ({ of: "file", path }), [path]);
  const name = fileName(path).replace(/\.\w+$/, "");
  const viewer = useViewer(source, { name, opensAt: "start", openFile: open });
  return (
    <>
      <div className="row tabs file-tools">
        <code className="dim clip" title={path}>
          {fileName(path)}
        </code>
        <Toolbar viewer={viewer} />
      </div>
      <Viewer viewer={viewer} label="Transcript" />
    </>
  );
}
