// The sheet's unsaved changes, over the engine's view of the settings.

import type { SettingChange, SettingsView, SettingView, Value } from "../shell";

/** A null unsets the key, so that it falls back. */
export type Edits = Readonly<Record<string, Value | null>>;

export const changesOf = (edits: Edits): SettingChange[] =>
  Object.entries(edits).map(([key, value]) => ({ key, value }));

/** Those that can be saved now: the piece may have started since they were typed. */
export function allowed(edits: Edits, { locked, settings }: SettingsView): Edits {
  const isOpen = (key: string) => !locked || settings.some((one) => one.key === key && one.live);
  return Object.fromEntries(Object.entries(edits).filter(([key]) => isOpen(key)));
}

/** The setting as it would be once saved. */
export function edited(setting: SettingView, edits: Edits): SettingView {
  const edit = edits[setting.key];
  if (edit === undefined) return setting;
  if (edit === null)
    return { ...setting, value: setting.inherited, source: setting.inherited_source };
  return { ...setting, value: edit, source: "piece" };
}

export const asText = (value: Value | null) =>
  Array.isArray(value) ? value.join("\n") : String(value ?? "");
