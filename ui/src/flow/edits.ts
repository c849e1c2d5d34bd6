// Applies unsaved edits on top of the engine's view of the settings.

import type { Scope, SettingChange, SettingsView, SettingView, Value } from "../shell";

/** A null unsets the key, so that it falls back. */
export type Edits = Readonly<Record<string, Value | null>>;

export type SetValue = (key: string, value: Value | null) => void;

/** A setting as it would be once saved. It is `own` if the scope that is being edited sets it. */
export type Field = SettingView & { own: boolean; locked: boolean; isEdited: boolean };

export const changesOf = (edits: Edits): SettingChange[] =>
  Object.entries(edits).map(([key, value]) => ({ key, value }));

/**
 * Keeps the edits that can be saved now. The piece may have started, and locked some, since they
 * were typed.
 */
export function allowed(edits: Edits, { locked, settings }: SettingsView): Edits {
  const isOpen = (key: string) => !locked || settings.some((one) => one.key === key && one.live);
  return Object.fromEntries(Object.entries(edits).filter(([key]) => isOpen(key)));
}

export function fieldsOf(view: SettingsView, edits: Edits, scope: Scope): Field[] {
  return view.settings.map((stored) => {
    const setting = edited(stored, edits[stored.key], scope);
    const locked = view.locked !== null && !setting.live;
    return { ...setting, own: setting.source === scope, locked, isEdited: stored.key in edits };
  });
}

function edited(setting: SettingView, edit: Value | null | undefined, scope: Scope): SettingView {
  if (edit === undefined) return setting;
  if (edit === null)
    return { ...setting, value: setting.inherited, source: setting.inherited_source };
  return { ...setting, value: edit, source: scope };
}

export const asText = (value: Value | null) =>
  Array.isArray(value) ? value.join("\n") : String(value ?? "");
