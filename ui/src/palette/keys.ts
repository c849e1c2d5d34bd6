const IS_MAC = navigator.userAgent.includes("Mac");

/** Whether Command is held on a Mac, or Ctrl elsewhere. */
export const hasCommandKey = (event: { ctrlKey: boolean; metaKey: boolean }) =>
  IS_MAC ? event.metaKey : event.ctrlKey;

export const shortcutLabel = (key: string) => (IS_MAC ? `⌘${key}` : `Ctrl ${key}`);

export const ALT = IS_MAC ? "⌥" : "Alt";
