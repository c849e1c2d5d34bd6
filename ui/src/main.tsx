import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { readFirstScreen } from "./app/firstScreen";
import { ignoreStrayClicks } from "./app/ignoreStrayClicks";
import { queryClient } from "./engine/queries";

ignoreStrayClicks();
void readFirstScreen().then((route) =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App firstRoute={route} />
      </QueryClientProvider>
    </StrictMode>,
  ),
);
