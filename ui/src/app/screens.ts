// The screens and overlays whose code the window does not need in order to open.

import { onDemand } from "../components/onDemand";

export const PieceScreen = onDemand(async () => (await import("../piece/PieceScreen")).PieceScreen);
export const Editor = onDemand(async () => (await import("../editor/Editor")).Editor);
export const SettingsScreen = onDemand(
  async () => (await import("../settings/SettingsScreen")).SettingsScreen,
);
export const TranscriptsScreen = onDemand(
  async () => (await import("../transcripts/TranscriptsScreen")).TranscriptsScreen,
);
export const HealthScreen = onDemand(
  async () => (await import("../health/HealthScreen")).HealthScreen,
);
export const Palette = onDemand(async () => (await import("../palette/Palette")).Palette, null);
export const Shortcuts = onDemand(
  async () => (await import("../palette/Shortcuts")).Shortcuts,
  null,
);
