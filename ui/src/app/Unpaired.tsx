import icon from "../../../icons/icon.svg";
import { RefusalBanner } from "../components/Banner";
import { Command } from "../components/Command";
import "../welcome/welcome.css";

/** All that a browser without a session sees. `error` says why its link did not pair it. */
export function Unpaired({ error }: { error: unknown }) {
  return (
    <div className="app">
      <main className="scroller welcome" aria-busy={false}>
        <div>
          <img src={icon} alt="" width={44} height={44} />
          <h1>This browser is not paired</h1>
          <RefusalBanner error={error} />
          <p className="dim">
            Run this on the server and open the link that it prints, or scan its QR code. A paired
            browser can make one too, under Settings.
          </p>
          <Command text="reprise serve --pair" />
        </div>
      </main>
    </div>
  );
}
