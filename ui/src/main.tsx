import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./styles/phone.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { readFirstScreen } from "./app/firstScreen";
import { ignoreStrayClicks } from "./app/ignoreStrayClicks";
import { Unpaired } from "./app/Unpaired";
import { queryClient } from "./engine/queries";
import { desktop, openSession } from "./shell";

ignoreStrayClicks();
void firstPage().then((page) =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>{page}</QueryClientProvider>
    </StrictMode>,
  ),
);

async function firstPage() {
  try {
    if (!desktop && !(await openSession())) return <Unpaired error={null} />;
  } catch (error) {
    return <Unpaired error={error} />;
  }
  return <App firstRoute={await readFirstScreen()} />;
}
