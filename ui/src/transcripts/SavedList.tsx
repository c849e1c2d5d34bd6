import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Loaded";
import { PathForm } from "../components/PathForm";
import { useRetainedState } from "../components/useRetainedState";
import { VirtualList } from "../components/VirtualList";
import { type Conversation, call, platform, type SavedTranscripts } from "../shell";
import { factsOf, fileName } from "./facts";

const AT_A_TIME = 200;

type Props = { open: (file: string) => void };

/** Lists the conversations in the agent CLIs' own folders, with a form to open any other file. */
export function SavedList({ open }: Props) {
  const [words, setWords] = useRetainedState("transcript-words", () => "");
  const [most, setMost] = useState(AT_A_TIME);
  const saved = useQuery({
    queryKey: ["saved-transcripts", words, most],
    queryFn: () => call("ListTranscripts", { words, most, file: null }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <div className="screen untabbed">
      <header className="row">
        <h1>Transcripts</h1>
        <span className="dim clip">Conversations that Claude Code and Codex have saved</span>
      </header>
      <div className="toolbar saved-tools">
        <label className="field">
          <span>Find a conversation</span>
          <input
            placeholder="Words of its first message or folder"
            spellCheck={false}
            value={words}
            onChange={(event) => setWords(event.target.value)}
          />
        </label>
        <PathForm
          label="Transcript file"
          placeholder="/path/to/any.jsonl"
          submit="Open"
          busy={false}
          pick={() => platform.pickFile("Open a transcript", null)}
          onSubmit={(path) => void platform.resolvePath(path, null).then(open, () => open(path))}
        />
      </div>
      <Loaded query={saved} what="the conversations">
        {(saved) =>
          saved.conversations.length === 0 ? (
            <NoneFound saved={saved} words={words} clear={() => setWords("")} />
          ) : (
            <>
              <VirtualList
                label="Saved conversations"
                items={saved.conversations}
                keyOf={(conversation) => conversation.path}
                rowHeight={55}
              >
                {(conversation) => <SavedRow conversation={conversation} open={open} />}
              </VirtualList>
              {saved.more && (
                <footer className="row">
                  <span className="dim">These are the newest {saved.conversations.length}.</span>
                  <Button className="end" onClick={() => setMost(most * 2)}>
                    Show Older
                  </Button>
                </footer>
              )}
            </>
          )
        }
      </Loaded>
    </div>
  );
}

function SavedRow({ conversation, open }: Props & { conversation: Conversation }) {
  const { path, title, folder } = conversation;
  return (
    <Button variant="quiet" className="saved" title={path} onClick={() => open(path)}>
      <span className="clip">{title ?? fileName(path)}</span>
      <small className="row dim">
        <span className="clip mono">{folder}</span>
        <span className="end figures">{factsOf(conversation)}</span>
      </small>
    </Button>
  );
}

type NoneProps = { saved: SavedTranscripts; words: string; clear: () => void };

function NoneFound({ saved, words, clear }: NoneProps) {
  if (words.trim()) {
    return (
      <Empty title="No conversation has these words">
        <Button onClick={clear}>Show All</Button>
      </Empty>
    );
  }
  return (
    <Empty title="No saved conversations">
      <p>They show here once you have used Claude Code or Codex. Open any other file above.</p>
      {saved.folders.map((folder) => (
        <code key={folder} className="dim prose">
          {folder}
        </code>
      ))}
    </Empty>
  );
}
