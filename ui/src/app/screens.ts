// The screens and overlays whose code the window does not need in order to open.

import { lazyComponent } from "../components/lazyComponent";

export const PieceScreen = lazyComponent(
  async () => (await import("../piece/PieceScreen")).PieceScreen,
);
export const Editor = lazyComponent(async () => (await import("../editor/Editor")).Editor);
export const SettingsScreen = lazyComponent(
  async () => (await import("../settings/SettingsScreen")).SettingsScreen,
);
export const TranscriptsScreen = lazyComponent(
  async () => (await import("../transcripts/TranscriptsScreen")).TranscriptsScreen,
);
export const HealthScreen = lazyComponent(
  async () => (await import("../health/HealthScreen")).HealthScreen,
);
export const Palette = lazyComponent(
  async () => (await import("../palette/Palette")).Palette,
  null,
);
export const Shortcuts = lazyComponent(
  async () => (await import("../palette/Shortcuts")).Shortcuts,
  null,
);
