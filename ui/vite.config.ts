import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  clearScreen: false,
  server: { port: 5173, strictPort: true, fs: { allow: [".", "../icons"] } },
  build: {
    // The content security policy admits no `data:` address.
    assetsInlineLimit: 0,
    // One sheet, so that no view waits for its own or depends on which came before it.
    cssCodeSplit: false,
    // Chunks are read from the binary, not from a network.
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
  },
  test: { testTimeout: 90_000 },
});
