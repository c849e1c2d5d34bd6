import { Component, type ReactNode } from "react";
import { Button } from "../components/Button";
import { Empty } from "../components/Loaded";

/** A view that throws takes only itself down. */
export class FaultBoundary extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null };

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  override render() {
    if (this.state.fault === null) return this.props.children;
    return (
      <Empty title="This view could not be shown">
        <p>The work itself goes on.</p>
        <code>{this.state.fault}</code>
        <Button onClick={() => location.reload()}>Reload the Window</Button>
      </Empty>
    );
  }
}
