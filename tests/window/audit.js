// Defines `audit()`, which resolves to axe's serious findings on the page as it is now.

const DARK = "(prefers-color-scheme: dark)";

async function findings(theme, options) {
  // Behind a dialog, the page is what it was when it had a check of its own.
  const dialog = [...document.querySelectorAll(".dialog")].at(-1);
  // A menu's focus guards pass the focus on at once, which axe cannot tell.
  const context = {
    include: dialog ?? document.documentElement,
    exclude: "[data-base-ui-focus-guard]",
  };
  const { violations } = await axe.run(context, { resultTypes: ["violations"], ...options });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${theme} ${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
    );
}

// The themes differ only in colour, so the style sheets' dark rules are switched on in place.
async function inTheDark(work) {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const dark = rules.filter((rule) => rule.media?.mediaText === DARK);
  if (dark.length === 0) throw new Error("There are no dark rules.");
  for (const rule of dark) rule.media.mediaText = "all";
  document.documentElement.style.colorScheme = "dark";
  try {
    return await work();
  } finally {
    for (const rule of dark) rule.media.mediaText = DARK;
    document.documentElement.style.colorScheme = "";
  }
}

window.audit = async () => [
  ...(await findings("light", {})),
  ...(await inTheDark(() => findings("dark", { runOnly: ["color-contrast"] }))),
];
