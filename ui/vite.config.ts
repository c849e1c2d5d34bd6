import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  clearScreen: false,
  server: { port: 5173, strictPort: true, fs: { allow: [".", "../icons"] } },
  // The content security policy admits no `data:` address, so nothing is inlined.
  build: { assetsInlineLimit: 0, reportCompressedSize: false },
  test: { environment: "happy-dom" },
});
