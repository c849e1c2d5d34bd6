import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../components/Button";

export type FoldProps = { open: boolean; onToggle: () => void };

export function Fold({ open, onToggle, children }: FoldProps & { children: ReactNode }) {
  const Chevron = open ? ChevronDown : ChevronRight;
  return (
    <Button variant="quiet" className="fold" aria-expanded={open} onClick={onToggle}>
      <Chevron size={12} strokeWidth={2.5} />
      {children}
    </Button>
  );
}
