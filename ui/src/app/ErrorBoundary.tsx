import { Component, type ReactNode } from "react";
import { Button } from "../components/Button";
import { Empty } from "../components/Loaded";

/** Catches an error in a view, so that the rest of the window keeps working. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: string | null }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown) {
    return { error: String(error) };
  }

  override render() {
    if (this.state.error === null) return this.props.children;
    return (
      <Empty title="This view could not be shown">
        <p>The work itself goes on.</p>
        <code>{this.state.error}</code>
        <Button onClick={() => location.reload()}>Reload the Window</Button>
      </Empty>
    );
  }
}
